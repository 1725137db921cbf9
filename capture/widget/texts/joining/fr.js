/** @type {import("./en.js").Texts} */
const texts = {
  launch: "Donnez votre avis",
  dismiss: "Ne plus afficher",
  aFewQuestions: "D’abord, quelques questions",
  optional: "(facultatif)",
  beforeWeBegin: "Avant de commencer",
  agree: "Accepter et continuer",
  agreed: "Ce que vous avez accepté",
  cancel: "Annuler",
  back: "Retour",

  companionTitle: "Continuez dans la petite fenêtre",
  companion: "Elle teste votre micro et le garde actif quand vous changez de page.",
  stayHere: "Continuer ici",

  checkTitle: "Vérifiez le son",
  allow: "Autorisez le micro quand votre navigateur le demande.",
  sayHello: "Dites quelques mots pour tester votre micro.",
  heard: "Nous vous entendons.",
  testSpeaker: "Jouer un son de test",
  askToShare:
    "Si vous le souhaitez, partagez votre écran. Il n’est enregistré que pendant les tâches.",
  share: "Partager mon écran",
  shared: "Votre écran sera enregistré pendant les tâches.",
  stopSharing: "Arrêter le partage",
  notYet: "Rien n’est enregistré avant de commencer.",
  opensTab: "Le site s’ouvrira dans un nouvel onglet. Rien n’est enregistré avant de commencer.",
  start: "Commencer",

  keepOpen: "Gardez cette fenêtre ouverte\u00a0: le son passe par elle.",
  keepOpenSharing:
    "Gardez cette fenêtre ouverte\u00a0: le son et le partage d’écran passent par elle.",
  comeBack: "Quand vous avez fini, revenez ici et appuyez sur Terminé.",
  openSite: "Ouvrir le site",
  smallWindow: "Passer dans une petite fenêtre",

  declinedTitle: "Pas de problème",
  declined: "Rien n’a été enregistré.",
  screenedOutTitle: "Merci pour vos réponses",
  screenedOut: "Cette étude s’adresse à un autre public. Vos réponses n’ont pas été conservées.",
  closedTitle: "Cette étude est close",
  closed: "Elle n’accepte plus de participants. Merci de votre intérêt.",
  unavailableTitle: "Cette étude n’est pas disponible",
  noStudy: "Ce lien ne mène à aucune étude.",
  unreachable: "L’entretien est injoignable. Vérifiez votre connexion, puis réessayez.",
  changed: "L’étude vient de changer. Merci de relire ceci.",
};

export default texts;
