// The link form's extras: rows that can be added, moved and removed, and the UTM builder's presets and preview.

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
 * @param {string} url
 * @param {[string, string][]} utm
 */
function withUtm(url, utm) {
  const [, address, query = '', fragment] = url.match(/^([^?#]*)(?:\?([^#]*))?(.*)$/) ?? [];
  const own = new URLSearchParams(query);
  const added = new URLSearchParams(utm.filter(([name]) => !own.has(name)));
  return added.size ? `${address}?${query && `${query}&`}${added}${fragment}` : url;
}

/**
 * Says under each address what it will be, while the UTM builder has a value.
 * @param {HTMLFormElement} form
 */
function previewUtm(form) {
  const utm = [...new FormData(form)]
    .map(([name, value]) => /** @type {[string, string]} */ ([name, String(value).trim()]))
    .filter(([name, value]) => name.startsWith('utm_') && value);
  for (const preview of form.querySelectorAll('output')) preview.remove();
  for (const input of form.querySelectorAll('[name="url"], [name$=".url"]')) {
    const url = input instanceof HTMLInputElement && input.value.trim();
    if (!url || utm.length === 0) continue;
    const preview = document.createElement('output');
    preview.ariaLabel = 'With its UTM parameters';
    preview.ariaLive = 'off';
    preview.value = withUtm(url, utm);
    input.closest('.field')?.append(preview);
  }
}

/**
 * Fills in the UTM builder from a preset's button. A field that the preset leaves out is cleared.
 * @param {HTMLFormElement} form
 * @param {Element} button
 */
function applyPreset(form, button) {
  const values = new URLSearchParams(button.getAttribute('data-utm') ?? '');
  for (const input of form.querySelectorAll('input')) {
    if (input.name.startsWith('utm_')) input.value = values.get(input.name) ?? '';
  }
  form.dispatchEvent(new Event('input'));
}

document.querySelectorAll('[data-rows]').forEach(manageRows);

const form = document.querySelector('#utm_source')?.closest('form');
if (form) {
  form.addEventListener('input', () => previewUtm(form));
  for (const button of form.querySelectorAll('[data-utm]')) {
    button.addEventListener('click', () => applyPreset(form, button));
  }
  previewUtm(form);
}
