// What every page has: the time zone, copy buttons, menus and country names. Pages work without it.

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

/** Keeps "saved" and the like out of a reload, a bookmark and the Back button. */
function forgetNotice() {
  const address = new URL(location.href);
  if (!address.searchParams.has('done')) return;
  address.searchParams.delete('done');
  history.replaceState(null, '', address);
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

function nameCountries() {
  const names = new Intl.DisplayNames('en', { type: 'region', fallback: 'none' });
  for (const code of document.querySelectorAll('[data-country]')) {
    code.after(names.of(code.textContent) ?? '');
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
forgetNotice();
nameCountries();
