// What the hosted page adds to a running interview.

import { after, on } from "../guest.js";
import { T, box, button, h, when } from "./dom.js";

/** @param {import("../hosted.js").HostedFlow} flow */
export function hostedNotes(flow) {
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
