/** @type {import("./en.js").Texts} */
const texts = {
  agreed: "同意した内容",
  opensTab: "サイトは新しいタブで開きます。開始するまでは何も記録されません。",
  keepOpen: "音声に必要なため、このウィンドウは開いたままにしてください。",
  keepOpenSharing: "音声と画面共有に必要なため、このウィンドウは開いたままにしてください。",
  comeBack: "終わったら、ここに戻って「完了」を押してください。",
  openSite: "サイトを開く",
  smallWindow: "小さいウィンドウに移す",
  declinedTitle: "承知しました",
  declined: "何も記録されていません。",
  back: "戻る",
  canClose: "このウィンドウは閉じてかまいません。",
};

export default texts;
