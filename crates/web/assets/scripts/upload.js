// Packs a large file and sends it ahead in parts, since a request to Lambda may have only 4 MB.

const PART_BYTES = 3 * 1024 * 1024;

/**
 * Returns the name by which the server knows the whole file.
 * @param {HTMLFormElement} form
 * @param {File} file
 */
async function sendInParts(form, file) {
  const packed = await new Response(
    file.stream().pipeThrough(new CompressionStream('gzip')),
  ).blob();
  const id = crypto.getRandomValues(new Uint32Array(4)).join('-');
  const parts = Math.ceil(packed.size / PART_BYTES);
  for (let part = 1; part <= parts; part++) {
    const body = new FormData(form);
    body.set('file', packed.slice((part - 1) * PART_BYTES, part * PART_BYTES));
    body.set('upload', `${id}.${part}`);
    body.set('step', 'part');
    const reply = await fetch(form.action, { method: 'POST', body, redirect: 'manual' });
    if (reply.status === 400)
      throw new Error('This file is too large. Split it into smaller ones.');
    if (reply.status !== 204) throw new Error('The file could not be sent. Reload this page.');
  }
  return `${id}.${parts}`;
}

/**
 * @param {HTMLFormElement} form
 * @param {HTMLInputElement} input
 * @param {File} file
 */
async function submitWithout(form, input, file) {
  try {
    const fields = { upload: await sendInParts(form, file), file_name: file.name, step: 'check' };
    for (const [name, value] of Object.entries(fields)) {
      form.append(Object.assign(document.createElement('input'), { type: 'hidden', name, value }));
    }
    input.disabled = true;
    form.submit();
  } catch (error) {
    input.setCustomValidity(error instanceof Error ? error.message : String(error));
    input.reportValidity();
    input.addEventListener('change', () => input.setCustomValidity(''), { once: true });
  }
}

const input = document.querySelector('input[type=file]');
if (input instanceof HTMLInputElement && input.form) {
  const { form } = input;
  form.addEventListener('submit', (event) => {
    const file = input.files?.[0];
    if (!file || file.size <= PART_BYTES) return;
    event.preventDefault();
    submitWithout(form, input, file);
  });
}
