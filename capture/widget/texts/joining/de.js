/** @type {import("./en.js").Texts} */
const texts = {
  launch: "Sagen Sie uns Ihre Meinung",
  dismiss: "Nicht mehr anzeigen",
  aFewQuestions: "Zuerst ein paar Fragen",
  optional: "(optional)",
  beforeWeBegin: "Bevor es losgeht",
  agree: "Zustimmen und weiter",
  agreed: "Ihre Einwilligung",
  cancel: "Abbrechen",
  back: "Zurück",

  companionTitle: "Weiter im kleinen Fenster",
  companion: "Es prüft Ihr Mikrofon und hält es aktiv, wenn Sie die Seite wechseln.",
  stayHere: "Hier weitermachen",

  checkTitle: "Ton prüfen",
  allow: "Erlauben Sie das Mikrofon, wenn Ihr Browser fragt.",
  sayHello: "Sagen Sie ein paar Worte, um Ihr Mikrofon zu testen.",
  heard: "Wir können Sie hören.",
  testSpeaker: "Testton abspielen",
  askToShare:
    "Wenn Sie möchten, teilen Sie Ihren Bildschirm. Er wird nur während der Aufgaben aufgezeichnet.",
  share: "Bildschirm teilen",
  shared: "Ihr Bildschirm wird während der Aufgaben aufgezeichnet.",
  stopSharing: "Nicht mehr teilen",
  notYet: "Vor dem Start wird nichts aufgezeichnet.",
  opensTab: "Die Website öffnet sich in einem neuen Tab. Vor dem Start wird nichts aufgezeichnet.",
  start: "Starten",

  keepOpen: "Lassen Sie dieses Fenster offen: Es überträgt den Ton.",
  keepOpenSharing: "Lassen Sie dieses Fenster offen: Es überträgt Ton und Bildschirm.",
  comeBack: "Wenn Sie so weit sind, kommen Sie hierher zurück und wählen Sie „Fertig“.",
  openSite: "Website öffnen",
  smallWindow: "In kleines Fenster wechseln",

  declinedTitle: "Kein Problem",
  declined: "Es wurde nichts aufgezeichnet.",
  screenedOutTitle: "Danke für Ihre Antworten",
  screenedOut:
    "Diese Studie sucht eine andere Zielgruppe. Ihre Antworten wurden nicht gespeichert.",
  closedTitle: "Diese Studie ist geschlossen",
  closed: "Eine Teilnahme ist nicht mehr möglich. Danke für Ihr Interesse.",
  unavailableTitle: "Diese Studie ist nicht verfügbar",
  noStudy: "Unter diesem Link gibt es keine Studie.",
  unreachable:
    "Das Interview ist nicht erreichbar. Prüfen Sie die Verbindung und versuchen Sie es erneut.",
  changed: "Die Studie wurde gerade geändert. Bitte sehen Sie sich dies noch einmal an.",
};

export default texts;
