// What only the hosted page shows.

import { after, on } from "../guest.js";
import { T, box, button, h, message, when } from "./dom.js";
import { check, terms } from "./joining.js";
import { panel } from "./panel.js";

/** @type {(flow: import("../hosted.js").HostedFlow) => import("../flow.js").Flow["views"]} */
export const hostedViews = (flow) => ({
  check() {
    const element = check(flow.joining);
    // Consent was given in another window, which this one has only the word of.
    if (flow.companion) element.append(box("details.small", box("summary", T.agreed), terms(flow)));
    return element;
  },
  interview() {
    const element = panel(flow, hostedNotes(flow));
    element.prepend(box("h1.eyebrow", flow.invitation?.title ?? T.region));
    return element;
  },
  declined: () =>
    message(
      flow,
      T.declinedTitle,
      T.declined,
      button("plain", T.back, () => flow.joining.open()),
    ),
});

/** @param {import("../hosted.js").HostedFlow} flow */
function hostedNotes(flow) {
  const view = () => flow.interview?.view;
  // With no widget on the site, nothing but this window can tell that the task is done.
  const alone = () => !view()?.page_connected && view()?.step?.mode === "observe";
  const link = h("a", { href: () => flow.siteLink ?? "", target: "_blank" }, T.openSite);
  on(link, "click auxclick", () => after(0, () => flow.renewCode()));
  const smallWindow = () => {
    const { peer } = flow;
    flow.openCompanion();
    flow.peer = peer;
  };
  return [
    when(
      () => flow.interview?.owner && flow.invitation?.has_tasks,
      box(
        "div.well.small",
        when(alone, box("p", T.comeBack)),
        box("p", () => (flow.share?.active ? T.keepOpenSharing : T.keepOpen)),
        box(
          "div.links",
          when(
            () => flow.siteLink && !view()?.page_connected && view()?.step?.mode !== "talk",
            link,
          ),
          when(
            () => alone() && !flow.companion && !flow.onPhone,
            button("link", T.smallWindow, smallWindow),
          ),
        ),
      ),
    ),
  ];
}
