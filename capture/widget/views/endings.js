// After the interview: thanks, and the way to take it all back.

import { T, box, button, icon, message, notice, wayOut } from "./dom.js";

/** @typedef {import("../flow.js").Flow} Flow */

const TICK = "m5 13 4 4L19 7";

/** @type {(flow: Flow) => Flow["views"]} */
export const endings = (flow) => ({
  ended() {
    const { ending } = flow;
    const erase = button("quiet.wide", T.erase, () => flow.show("withdrawing"));
    const rest = [...wayOut(flow, flow.redirect), erase];
    const element = message(flow, T[`${ending}Title`], T[ending], ...rest);
    if (ending === "completed") element.prepend(box("div.badge", icon(TICK)));
    return element;
  },

  withdrawing() {
    let failed = false;
    const withdraw = async () => {
      failed = !(await flow.withdraw());
      flow.changed();
    };
    return message(
      flow,
      T.eraseTitle,
      T.confirmErase,
      notice(() => failed, T.eraseFailed),
      box(
        "div.row",
        button("plain", T.keep, () => flow.show("ended")),
        button("danger", T.reallyErase, withdraw),
      ),
    );
  },

  withdrawn: () => message(flow, T.withdrawnTitle, T.withdrawn, ...wayOut(flow)),
});
