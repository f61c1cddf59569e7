// Brings a form back as it was left, when someone goes Back to it. A browser does that by the fields'
// positions, which mixes up rows that were moved, and not at all for fields that it may not suggest for.

/** Hidden fields that say which version was being edited, so that a colleague's change is still noticed. */
const VERSION = /^(seen|shown_utm)/;

/** @typedef {HTMLInputElement | HTMLSelectElement | HTMLTextAreaElement} Control */

/**
 * By name. Check boxes of one name differ by their value.
 * @param {HTMLFormElement} form
 */
function controlsOf(form) {
  /** @type {Map<string, Control[]>} */
  const controls = new Map();
  for (const control of /** @type {NodeListOf<Control>} */ (
    form.querySelectorAll(':is(input, select, textarea)[name]')
  )) {
    const { name, type, value } = control;
    if (type === 'hidden' && !VERSION.test(name)) continue;
    const key = type === 'checkbox' ? `${name}=${value}` : name;
    controls.set(key, [...(controls.get(key) ?? []), control]);
  }
  return controls;
}

/** @param {Control} control */
function valueOf(control) {
  return control instanceof HTMLInputElement && control.type === 'checkbox'
    ? control.checked
    : control.value;
}

/** @param {HTMLFormElement} form */
function read(form) {
  return JSON.stringify([...controlsOf(form)].map(([key, all]) => [key, all.map(valueOf)]));
}

/**
 * @param {HTMLFormElement} form
 * @param {[string, (string | boolean)[]][]} kept
 */
function restore(form, kept) {
  for (const [key, values] of kept) {
    const shown = controlsOf(form).get(key) ?? [];
    const add = shown[0]?.closest('[data-rows]')?.querySelector('[data-add]');
    if (add instanceof HTMLElement) values.slice(shown.length).forEach(() => add.click());
    for (const [row, control] of (controlsOf(form).get(key) ?? []).entries()) {
      const value = values[row] ?? '';
      if (value === valueOf(control)) continue;
      Object.assign(control, { [typeof value === 'boolean' ? 'checked' : 'value']: value });
      // Nothing may be sent unseen.
      control.closest('details')?.setAttribute('open', '');
    }
  }
  form.dispatchEvent(new Event('input'));
}

const form = document.querySelector('[data-keep-form]')?.closest('form');
if (form) {
  // It names this entry of the tab's history. forgetSavedForm in page.js removes what has been saved.
  const key = history.state?.form ?? `form ${Math.random()}`;
  const fresh = read(form);
  history.replaceState({ form: key }, '');
  form.addEventListener('submit', () => (sessionStorage.sentForm = key));
  addEventListener('pagehide', () => {
    if (read(form) === fresh) delete sessionStorage[key];
    else sessionStorage[key] = read(form);
  });
  addEventListener('pageshow', ({ persisted }) => {
    const [visit] = /** @type {PerformanceNavigationTiming[]} */ (
      performance.getEntriesByType('navigation')
    );
    const isBack = persisted || visit?.type === 'back_forward';
    if (isBack && sessionStorage[key]) restore(form, JSON.parse(sessionStorage[key]));
  });
}
