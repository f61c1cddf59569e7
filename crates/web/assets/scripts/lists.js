// What the lists of links and tags have: filters that apply at once, and ticking a whole page.

/** @param {HTMLFormElement} form */
function applyAtOnce(form) {
  // The arrow keys change a menu at every step, so with a keyboard the button applies it.
  let isPointing = false;
  form.addEventListener('pointerdown', () => (isPointing = true));
  form.addEventListener('keydown', () => (isPointing = false));
  form.addEventListener('change', ({ target }) => {
    if (isPointing && target instanceof HTMLSelectElement) form.requestSubmit();
  });
  // Keeps the address short enough to share.
  form.addEventListener('formdata', ({ formData }) => {
    const fields = [...formData];
    for (const [name] of fields) formData.delete(name);
    for (const [name, value] of fields) if (value) formData.append(name, value);
  });
}

/** One box ticks a whole page of links, and shows how many of them are ticked. */
function tickAll() {
  const all = document.querySelector('[data-tick-all]');
  if (!(all instanceof HTMLInputElement)) return;
  const boxes = [...document.querySelectorAll('input')].filter((box) => box.name === 'link');
  document.addEventListener('change', ({ target }) => {
    if (target === all) boxes.forEach((box) => (box.checked = all.checked));
    const ticked = boxes.filter((box) => box.checked).length;
    all.checked = ticked === boxes.length;
    all.indeterminate = ticked > 0 && !all.checked;
    const label = ticked > 0 ? `${ticked} ticked` : 'Ticked links';
    document.querySelector('option[value=ticked]')?.replaceChildren(label);
  });
}

const filters = document.querySelector('.filters');
if (filters instanceof HTMLFormElement) applyAtOnce(filters);
tickAll();
// For returnToSameList in page.js, which has already taken a "saved" notice out of the address.
sessionStorage[location.pathname] = location.search;
