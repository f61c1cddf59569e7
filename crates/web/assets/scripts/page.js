// What every page has: the time zone, copy buttons and menus. Pages work without it.

/** Milliseconds until a form that got no answer may be sent again. */
const PATIENCE = 10_000;

/** The server cuts days in this zone. A page that it drew in another is fetched again, once. */
function shareTimeZone() {
  const { timeZone } = Intl.DateTimeFormat().resolvedOptions();
  const cookie = `linnet_zone=${timeZone}`;
  const isShared = () => document.cookie.split('; ').includes(cookie);
  const wasShared = isShared();
  document.cookie = `${cookie}; path=/app; max-age=31536000; samesite=lax`;

  // Only a page that shows times, and that is safe to ask for again, names its zone.
  const drawnIn = document.documentElement.dataset.zone;
  if (drawnIn && drawnIn !== timeZone && !wasShared && isShared()) location.reload();
}

/** A reload should neither say "saved" again, nor send the form that made a secret again. */
function makeReloadHarmless() {
  const address = new URL(location.href);
  if (!address.searchParams.has('done') && !document.querySelector('#secret')) return;
  address.searchParams.delete('done');
  history.replaceState(null, '', address);
}

/** A form is saved if its answer is a redirect or a secret. Back then finds it empty: see keep-form.js. */
function forgetSavedForm() {
  const [visit] = /** @type {PerformanceNavigationTiming[]} */ (
    performance.getEntriesByType('navigation')
  );
  if (visit?.redirectCount || document.querySelector('#secret')) {
    delete sessionStorage[sessionStorage.sentForm];
  }
  delete sessionStorage.sentForm;
  document.querySelector('.account')?.addEventListener('submit', () => sessionStorage.clear());
}

/** The second of a double click would drop the answer to the first, which may hold a secret. */
function sendFormsOnce() {
  let sentAt = -Infinity;
  document.addEventListener('submit', (event) => {
    const isPost = event.target instanceof HTMLFormElement && event.target.method === 'post';
    if (!isPost || event.submitter?.hasAttribute('data-download')) return;
    if (event.timeStamp - sentAt < PATIENCE) event.preventDefault();
    else sentAt = event.timeStamp;
  });
  addEventListener('pageshow', () => (sentAt = -Infinity));
}

/** Such a form's server says beforehand what it would refuse, so that this can be shown in place. */
function tryDownloadsFirst() {
  document.addEventListener('submit', async (event) => {
    const { target: form, submitter } = event;
    if (!(form instanceof HTMLFormElement && form.hasAttribute('data-try-first'))) return;
    event.preventDefault();
    const fields = [...new FormData(form)].map(([name, value]) => [name, String(value)]);
    const path = submitter?.getAttribute('formaction') ?? form.action;
    const address = `${path}?${new URLSearchParams(fields)}`;
    const complaint = await fetch(`${address}&try=on`).then(
      (reply) => (reply.ok && !reply.redirected ? reply.text() : 'Reload the page, and try again.'),
      () => 'The server cannot be reached.',
    );
    const alert = form.querySelector('[role=alert]');
    alert?.replaceChildren(complaint);
    alert?.toggleAttribute('hidden', !complaint);
    if (!complaint) location.assign(address);
  });
}

/** Long work is done in steps, each with a button that a person need not press. */
function takeNextStep() {
  const button = document.querySelector('[data-press-after]');
  if (!(button instanceof HTMLElement)) return;
  setTimeout(() => button.click(), 1000 * Number(button.dataset.pressAfter));
}

/** @param {HTMLElement} button */
async function copy(button) {
  const text = button.dataset.copy ?? '';
  try {
    await navigator.clipboard.writeText(text);
  } catch {
    // Over plain HTTP, a browser has no clipboard to offer.
    prompt('Copy this:', text);
    return;
  }
  const show = (/** @type {boolean} */ isCopied) => {
    button.classList.toggle('copied', isCopied);
    button.querySelector('use')?.setAttribute('href', isCopied ? '#i-check' : '#i-copy');
    document.querySelector('#announcer')?.replaceChildren(isCopied ? 'Copied' : '');
  };
  show(true);
  setTimeout(() => show(false), 2000);
}

/** A way back to a list leads to the filter, order and page that it last had in this tab. */
function returnToSameList() {
  for (const back of document.querySelectorAll('a.back')) {
    const last = back instanceof HTMLAnchorElement && !back.search && sessionStorage[back.pathname];
    if (last) back.search = last;
  }
}

/** @param {(menu: Element) => boolean} shouldClose */
function closeMenus(shouldClose) {
  for (const menu of document.querySelectorAll('.menu[open]')) {
    if (!shouldClose(menu)) continue;
    if (menu.contains(document.activeElement)) menu.querySelector('summary')?.focus();
    menu.removeAttribute('open');
  }
}

document.addEventListener('click', ({ target }) => {
  if (!(target instanceof Element)) return;
  const button = target.closest('[data-copy]');
  if (button instanceof HTMLElement) copy(button);
  closeMenus((menu) => !menu.contains(target));
});
document.addEventListener('keydown', ({ key }) => closeMenus(() => key === 'Escape'));

shareTimeZone();
makeReloadHarmless();
forgetSavedForm();
sendFormsOnce();
tryDownloadsFirst();
takeNextStep();
returnToSameList();
