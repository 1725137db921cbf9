/** @type {import("./en.js").Texts} */
const texts = {
  agreed: "Lo que has aceptado",
  opensTab: "El sitio se abrirá en otra pestaña. No se graba nada hasta que empieces.",
  keepOpen: "Deja esta ventana abierta: lleva el sonido.",
  keepOpenSharing: "Deja esta ventana abierta: lleva el sonido y tu pantalla compartida.",
  comeBack: "Cuando termines, vuelve aquí y pulsa Listo.",
  openSite: "Abrir el sitio",
  smallWindow: "Pasar a una ventana pequeña",
  declinedTitle: "No pasa nada",
  declined: "No se ha grabado nada.",
  back: "Volver",
  canClose: "Puedes cerrar esta ventana.",
};

export default texts;
