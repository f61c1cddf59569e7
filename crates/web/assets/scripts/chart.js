// Shows a day's figures under the pointer, or by the arrow keys. It reads them from the chart's table.

const SERIES = [
  ['clicks', 'Clicks'],
  ['uniques', 'Unique visitors'],
  ['bots', 'Bots'],
];
const GAP = 12;

/**
 * @param {string} tag
 * @param {string} textContent
 */
function element(tag, textContent, className = '') {
  return Object.assign(document.createElement(tag), { textContent, className });
}

/**
 * @param {HTMLElement} chart
 * @param {HTMLElement} cursor
 * @param {HTMLElement} tooltip
 */
function enliven(chart, cursor, tooltip) {
  const rows = [...document.querySelectorAll('#days tbody tr')];
  const days = rows.map((row) => [...row.children].map((cell) => cell.textContent.trim()));
  const last = days.length - 1;
  let shown = last;

  /** @param {number} day */
  function show(day) {
    shown = Math.max(0, Math.min(last, day));
    const [date, ...figures] = days[shown];
    tooltip.replaceChildren(element('b', date));
    SERIES.forEach(([series, label], index) => {
      tooltip.append(element('span', label, series), element('b', figures[index]));
      const dot = cursor.querySelector(`.${series}`);
      const share = Number(figures[index].replaceAll(',', '')) / Number(chart.dataset.top);
      if (dot instanceof HTMLElement) dot.style.bottom = `${100 * share}%`;
    });

    const x = chart.clientWidth * (last ? shown / last : 0.5);
    const beside = x > chart.clientWidth / 2 ? x - GAP - tooltip.offsetWidth : x + GAP;
    const furthest = chart.clientWidth - tooltip.offsetWidth;
    tooltip.style.left = `${Math.max(0, Math.min(furthest, beside))}px`;
    cursor.style.left = `${x}px`;
    cursor.hidden = false;
  }

  function hide() {
    cursor.hidden = true;
    tooltip.replaceChildren();
  }

  /** @param {PointerEvent} event */
  function follow({ clientX }) {
    const { left, width } = chart.getBoundingClientRect();
    show(Math.round(((clientX - left) / width) * last));
  }

  chart.addEventListener('pointermove', follow);
  chart.addEventListener('pointerdown', follow);
  chart.addEventListener('pointerleave', hide);
  chart.addEventListener('focus', () => show(shown));
  chart.addEventListener('blur', hide);
  chart.addEventListener('keydown', (event) => {
    const day = { ArrowLeft: shown - 1, ArrowRight: shown + 1, Home: 0, End: last }[event.key];
    if (day === undefined) return;
    event.preventDefault();
    show(day);
  });
}

const [chart, cursor, tooltip] = ['.chart', '.cursor', '.tooltip'].map(
  (selector) => /** @type {HTMLElement | null} */ (document.querySelector(selector)),
);
if (chart && cursor && tooltip) enliven(chart, cursor, tooltip);
