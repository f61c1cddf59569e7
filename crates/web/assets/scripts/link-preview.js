// Shows the short link, its QR code and its social card beside the link form, as they are typed.

/** Milliseconds without typing before the server is asked about an alias. */
const PAUSE = 200;

/**
 * @param {HTMLFormElement} form
 * @param {string} name
 */
const typed = (form, name) => String(new FormData(form).get(name) ?? '').trim();

/**
 * Only the server knows how an alias is spelt in the end, and whether it is free.
 * @param {HTMLFormElement} form
 * @param {Element} place
 */
function previewShortLink(form, place) {
  const withoutAlias = [...place.children];
  let [shown, timer, request] = ['', 0, new AbortController()];

  function update() {
    const names = ['workspace', 'domain', 'alias'];
    const query = String(new URLSearchParams(names.map((name) => [name, typed(form, name)])));
    if (query === shown) return;
    shown = query;
    clearTimeout(timer);
    request.abort();
    request = new AbortController();
    // An earlier alias's QR code must not stay in view, or someone might print it.
    place.classList.add('stale');
    if (typed(form, 'alias')) timer = window.setTimeout(() => ask(query, request.signal), PAUSE);
    else showRandom();
  }

  function showRandom() {
    place.replaceChildren(...withoutAlias);
    const host = form.querySelector('#domain option:checked')?.textContent ?? '';
    place.querySelector('[data-host]')?.replaceChildren(host);
    place.classList.remove('stale');
  }

  /**
   * @param {string} query
   * @param {AbortSignal} signal
   */
  async function ask(query, signal) {
    try {
      const reply = await fetch(`/app/new/preview?${query}`, { signal, redirect: 'error' });
      if (!reply.ok) return;
      place.innerHTML = await reply.text();
      place.classList.remove('stale');
    } catch {
      // The form works without its preview.
    }
  }

  form.addEventListener('input', update);
  update();
}

/**
 * The picture is named and not shown, since the dashboard loads nothing from another host.
 * @param {HTMLFormElement} form
 */
function previewCard(form) {
  let hasCard = false;
  for (const part of form.querySelectorAll('[data-shows]')) {
    part.textContent = typed(form, part.getAttribute('data-shows') ?? '');
    hasCard ||= part.textContent !== '';
  }
  form.querySelector('#card-preview')?.toggleAttribute('hidden', !hasCard);
  form.querySelector('#no-card')?.toggleAttribute('hidden', hasCard);
}

const form = document.querySelector('.preview')?.closest('form');
const place = document.querySelector('#short-preview');
if (form) {
  if (place) previewShortLink(form, place);
  form.addEventListener('input', () => previewCard(form));
  previewCard(form);
}
