// The progress of an engine's job, and the button that cancels it. Style keeps it hidden for a short job.
import { button, element } from "../dom";
import { Engine } from "../engine";

/** A new engine, whose jobs show at the top of `pane`. */
export function engineFor(pane: Element): Engine {
  const [engine, bar, time] = [new Engine(), element("progress"), element("span")];
  const view = element(
    "div",
    "busy",
    bar,
    time,
    button("", "Cancel", () => engine.cancel()),
  );
  bar.ariaLabel = "Progress";
  let timer: number | undefined;
  engine.watcher = {
    working(share) {
      if (share === undefined) bar.removeAttribute("value");
      else bar.value = share;
      if (view.isConnected) return;
      const start = performance.now();
      time.textContent = "working";
      timer = setInterval(() => (time.textContent = `${Math.round((performance.now() - start) / 1000)} s`), 1000);
      pane.prepend(view);
    },
    idle() {
      clearInterval(timer);
      view.remove();
    },
  };
  return engine;
}
