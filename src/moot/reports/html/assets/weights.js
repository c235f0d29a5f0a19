// The weight sliders. The arithmetic is that of moot/record/scoring.py, and a test holds the two together.
{
  const TIE = 1e-9;
  const sum = (numbers) => numbers.reduce((a, b) => a + b, 0);
  const percent = (share) => `${+(share * 100).toFixed(1)}%`;
  const merit = (option, weights) => sum(weights.map((weight, i) => (weight * (1 + option.values[i])) / 2));
  const total = (option, weights) => merit(option, weights) + option.adjustment;
  const named = (options) => options.map((option) => `“${option.title}”`).join(" and ");

  const leaders = (options, weights) => {
    const top = Math.max(...options.map((option) => total(option, weights)));
    return options.filter((option) => top - total(option, weights) < TIE);
  };

  // One criterion gets `share`. The others keep their proportions, or share alike if they had nothing.
  const withShare = (weights, index, share) => {
    const rest = sum(weights.filter((_, i) => i !== index));
    const part = (weight) => (rest > 0 ? weight / rest : 1 / (weights.length - 1));
    return weights.map((weight, i) => (i === index ? share : (1 - share) * part(weight)));
  };

  // A total is linear in the share, so the lead can change only where two options' lines cross.
  const bands = (options, weights, index) => {
    const lines = options.map((option) => [0, 1].map((share) => total(option, withShare(weights, index, share))));
    const crossings = lines.flatMap(([a0, a1]) => lines.map(([b0, b1]) => (a0 - b0) / (a0 - b0 - (a1 - b1))));
    const cuts = [0, ...crossings.filter((at) => at > 0 && at < 1).sort((a, b) => a - b), 1];
    const found = [];
    cuts.slice(1).forEach((to, i) => {
      if (to - cuts[i] < TIE) return;
      const lead = leaders(options, withShare(weights, index, (cuts[i] + to) / 2));
      const letters = lead.map((option) => option.letter).join("=");
      if (found.at(-1)?.letters === letters) found.at(-1).to = to;
      else found.push({ from: cuts[i], to, lead, letters });
    });
    return found;
  };

  const flipsText = (found, share) => {
    const here = Math.max(0, found.findLastIndex((band) => band.from <= share));
    const below = found.slice(0, here).map((band) => `below ${percent(band.to)} to ${named(band.lead)}`);
    const above = found.slice(here + 1).map((band) => `above ${percent(band.from)} to ${named(band.lead)}`);
    return found.length > 1 ? `Flips ${[...below, ...above].join("; ")}` : "This weight alone flips nothing";
  };

  const bandElement = ({ from, to, lead, letters }) => {
    const band = document.createElement("span");
    band.className = lead.length === 1 ? `c${lead[0].colour}` : "";
    band.style.flexGrow = (to - from) * 100;
    band.textContent = letters;
    return band;
  };

  const verdict = (lead, options) => {
    if (lead.length !== 1) return lead.length ? `A tie: ${named(lead)} score the same.` : "No option is left.";
    const passed = options.filter((option) => option.recommended && option !== lead[0]);
    return `${named(lead)} scores highest${passed.length ? `, ahead of the recommended ${named(passed)}` : ""}.`;
  };

  const forkCommand = (data, weights) => {
    const quoted = (text) => `'${text.replace(/[\p{Cc}]/gu, " ").replaceAll("'", "'\\''")}'`;
    const pairs = data.criteria.map((name, i) => `${name}=${+(weights[i] * 100).toFixed(2)}`);
    return `moot fork ${/^\w+$/.test(data.run) ? data.run : "RUN"} --weights ${quoted(pairs.join(","))}`;
  };

  const enliven = (figure) => {
    const data = JSON.parse(figure.dataset.weights);
    const all = (selector) => [...figure.querySelectorAll(selector)];
    const contenders = data.options.filter((option) => option.contends);
    // The proportions from before a slider was taken to 100%, so that they return when it comes back.
    let proportions = data.weights;

    const draw = (weights) => {
      const lead = leaders(contenders, weights);
      data.options.forEach((option, i) => {
        all("[data-merit]")[i].textContent = merit(option, weights).toFixed(3);
        all("[data-total]")[i].textContent = total(option, weights).toFixed(3);
        all("[data-leads]")[i].hidden = !lead.includes(option);
      });
      all(".slider").forEach((slider, i) => {
        slider.querySelector("input").value = weights[i] * 100;
        slider.querySelector("input").ariaValueText = percent(weights[i]);
        slider.querySelector(".share").textContent = percent(weights[i]);
        if (weights.length < 2) return;
        const found = bands(contenders, weights[i] === 1 ? proportions : weights, i);
        slider.querySelector(".bands").replaceChildren(...found.map(bandElement));
        slider.querySelector(".flips").textContent = flipsText(found, weights[i]);
      });
      figure.querySelector(".verdict").textContent = verdict(lead, data.options);
      figure.querySelector(".fork").hidden = weights === data.weights;
      figure.querySelector(".fork code").textContent = forkCommand(data, weights);
      return weights;
    };

    let weights = draw(data.weights);
    all("input").forEach((input, i) =>
      input.addEventListener("input", () => {
        if (weights[i] < 1) proportions = weights;
        weights = draw(withShare(proportions, i, input.value / 100));
      }),
    );
    for (const button of all("[data-set]")) {
      button.addEventListener("click", () => (weights = draw((proportions = data[button.dataset.set]))));
    }
  };

  const enlivened = new WeakSet();
  const enlivenNew = () => {
    for (const figure of document.querySelectorAll("[data-weights]")) {
      if (!enlivened.has(figure)) enliven(figure);
      enlivened.add(figure);
    }
  };
  for (const name of ["DOMContentLoaded", "moot:drawn"]) document.addEventListener(name, enlivenNew);
}
