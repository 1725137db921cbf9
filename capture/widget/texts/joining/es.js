/** @type {import("./en.js").Texts} */
const texts = {
  launch: "Danos tu opinión",
  dismiss: "No volver a mostrar",
  aFewQuestions: "Primero, unas preguntas",
  optional: "(opcional)",
  beforeWeBegin: "Antes de empezar",
  agree: "Aceptar y continuar",
  agreed: "Lo que has aceptado",
  cancel: "Cancelar",
  back: "Volver",

  companionTitle: "Continúa en la ventana pequeña",
  companion: "Comprueba tu micrófono y lo mantiene activo cuando cambias de página.",
  stayHere: "Continuar aquí",

  checkTitle: "Comprueba el sonido",
  allow: "Permite el micrófono cuando el navegador lo pida.",
  sayHello: "Di unas palabras para probar el micrófono.",
  heard: "Te oímos.",
  testSpeaker: "Reproducir un sonido de prueba",
  askToShare: "Si quieres, comparte tu pantalla. Solo se graba durante las tareas.",
  share: "Compartir mi pantalla",
  shared: "Tu pantalla se grabará durante las tareas.",
  stopSharing: "Dejar de compartir",
  notYet: "No se graba nada hasta que empieces.",
  opensTab: "El sitio se abrirá en otra pestaña. No se graba nada hasta que empieces.",
  start: "Empezar",

  keepOpen: "Deja esta ventana abierta: lleva el sonido.",
  keepOpenSharing: "Deja esta ventana abierta: lleva el sonido y tu pantalla compartida.",
  comeBack: "Cuando termines, vuelve aquí y pulsa Listo.",
  openSite: "Abrir el sitio",
  smallWindow: "Pasar a una ventana pequeña",

  declinedTitle: "No pasa nada",
  declined: "No se ha grabado nada.",
  screenedOutTitle: "Gracias por responder",
  screenedOut: "Este estudio busca otro perfil. Tus respuestas no se han guardado.",
  closedTitle: "Este estudio está cerrado",
  closed: "Ya no admite más participantes. Gracias por tu interés.",
  unavailableTitle: "Este estudio no está disponible",
  noStudy: "No hay ningún estudio en este enlace.",
  unreachable: "No podemos conectar con la entrevista. Revisa tu conexión y reinténtalo.",
  changed: "El estudio acaba de cambiar. Vuelve a revisarlo, por favor.",
};

export default texts;
