/** @type {import("./en.js").Texts} */
const texts = {
  agreed: "Ihre Einwilligung",
  opensTab: "Die Website öffnet sich in einem neuen Tab. Vor dem Start wird nichts aufgezeichnet.",
  keepOpen: "Lassen Sie dieses Fenster offen: Es überträgt den Ton.",
  keepOpenSharing: "Lassen Sie dieses Fenster offen: Es überträgt Ton und Bildschirm.",
  comeBack: "Wenn Sie so weit sind, kommen Sie hierher zurück und wählen Sie „Fertig“.",
  openSite: "Website öffnen",
  smallWindow: "In kleines Fenster wechseln",
  declinedTitle: "Kein Problem",
  declined: "Es wurde nichts aufgezeichnet.",
  back: "Zurück",
  canClose: "Sie können dieses Fenster schließen.",
};

export default texts;
