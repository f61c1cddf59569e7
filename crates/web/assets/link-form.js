// The link form's extras: rows that can be added, moved and removed, and a preview of the UTM builder.

/** @param {Element} section */
function manageRows(section) {
  const list = section.querySelector('.rows');
  const add = section.querySelector('[data-add]');
  // For a browser without scripts, the server always ends the list with a blank row.
  const spare = list?.lastElementChild;
  if (!list || !spare || !(add instanceof HTMLElement)) return;
  const blank = spare.cloneNode(true);
  if (list.children.length > Number(list.getAttribute('data-fewest'))) spare.remove();

  add.addEventListener('click', () => {
    list.append(blank.cloneNode(true));
    list.lastElementChild?.querySelector('input')?.focus();
  });
  list.addEventListener('click', ({ target }) => {
    const button = target instanceof Element ? target.closest('button') : null;
    const row = button?.closest('li');
    if (!button || !row) return;
    if (button.matches('[data-remove]')) {
      row.remove();
      add.focus();
    } else {
      row.previousElementSibling?.before(row);
      (row.previousElementSibling ? button : row.querySelector('input'))?.focus();
    }
  });
}

/**
 * The server makes the real address, by the same steps.
 * @param {HTMLOutputElement} preview
 */
function previewUtm(preview) {
  const fields = [...new FormData(preview.form ?? undefined)];
  const filled = fields.map(([name, value]) => [name, String(value).trim()]).filter(([, v]) => v);
  const utm = new URLSearchParams(filled.filter(([name]) => name.startsWith('utm_')));
  const url = filled.find(([name]) => name === 'url')?.[1];

  const [, address, query = '', fragment] = url?.match(/^([^?#]*)(?:\?([^#]*))?(.*)$/) ?? [];
  const kept = query.split('&').filter((pair) => query && !utm.has(pair.split('=')[0]));
  preview.value = url && utm.size ? `${address}?${[...kept, utm].join('&')}${fragment}` : '';
}

/**
 * A filled field overrules the address, so it must follow an address that brings its own value.
 * @param {HTMLInputElement} address
 */
function adoptUtm(address) {
  const query = address.value.match(/^[^?#]*\?([^#]*)/)?.[1];
  for (const [name, value] of new URLSearchParams(query)) {
    const field = name.startsWith('utm_') && document.getElementById(name);
    if (field instanceof HTMLInputElement && field.value && value) field.value = value;
  }
}

document.querySelectorAll('[data-rows]').forEach(manageRows);

const preview = document.querySelector('output');
if (preview) {
  preview.form?.addEventListener('input', ({ target }) => {
    if (target instanceof HTMLInputElement && target.name === 'url') adoptUtm(target);
    previewUtm(preview);
  });
  previewUtm(preview);
}
