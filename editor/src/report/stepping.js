for (const run of document.querySelectorAll(".run")) {
  const ticks = JSON.parse(run.dataset.ticks);
  const parts = run.querySelectorAll(".part");
  const slider = run.querySelector("input");
  const show = () => {
    const shown = new Map(ticks.slice(0, slider.valueAsNumber + 1).flatMap((tick) => tick.changes));
    for (const [part, variant] of shown) {
      [...parts[part].children].forEach((child, index) => child.setAttribute("display", index === variant ? "inline" : "none"));
    }
    for (const field of run.querySelectorAll("[data-field]")) {
      field.textContent = ticks[slider.valueAsNumber][field.dataset.field];
    }
  };
  for (const button of run.querySelectorAll("button")) {
    button.onclick = () => {
      const step = Number(button.dataset.step);
      const from = ticks[slider.valueAsNumber].control;
      let to = slider.valueAsNumber + step;
      while ("handover" in button.dataset && ticks[to]?.control === from) to += step;
      slider.value = to;
      show();
    };
  }
  slider.oninput = show;
  show();
}
