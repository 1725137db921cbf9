/** @type {import("./en.js").Texts} */
const texts = {
  launch: "ご意見をお聞かせください",
  dismiss: "今後表示しない",
  aFewQuestions: "はじめにいくつか質問します",
  optional: "（任意）",
  beforeWeBegin: "始める前に",
  agree: "同意して続ける",
  agreed: "同意した内容",
  cancel: "キャンセル",
  back: "戻る",

  companionTitle: "小さいウィンドウで続けてください",
  companion: "マイクを確認し、ページを移動してもオンのままにします。",
  stayHere: "ここで続ける",

  checkTitle: "音声の確認",
  allow: "ブラウザに確認されたら、マイクを許可してください。",
  sayHello: "何か話してマイクをテストしてください。",
  heard: "声が聞こえています。",
  testSpeaker: "テスト音を再生",
  askToShare: "よろしければ画面を共有してください。録画されるのはタスク中だけです。",
  share: "画面を共有",
  shared: "タスク中は画面が録画されます。",
  stopSharing: "共有を停止",
  notYet: "開始するまでは何も記録されません。",
  opensTab: "サイトは新しいタブで開きます。開始するまでは何も記録されません。",
  start: "開始",

  keepOpen: "音声に必要なため、このウィンドウは開いたままにしてください。",
  keepOpenSharing: "音声と画面共有に必要なため、このウィンドウは開いたままにしてください。",
  comeBack: "終わったら、ここに戻って「完了」を押してください。",
  openSite: "サイトを開く",
  smallWindow: "小さいウィンドウに移す",

  declinedTitle: "承知しました",
  declined: "何も記録されていません。",
  screenedOutTitle: "ご回答ありがとうございました",
  screenedOut: "今回の調査は別の条件の方を対象としています。回答は保存されていません。",
  closedTitle: "この調査は受付を終了しました",
  closed: "現在、参加者は募集していません。ご関心をお寄せいただきありがとうございます。",
  unavailableTitle: "この調査は利用できません",
  noStudy: "このリンクに調査はありません。",
  unreachable: "インタビューに接続できません。接続を確認して、再試行してください。",
  changed: "調査の内容が変更されました。もう一度ご確認ください。",
};

export default texts;
