import cf from 'cloudfront';
// The real-time log has neither the Location nor the request's other headers. So the redirect names
// the variant or the rule in a header, and a prefetch is noted here, where cache hits pass too.
function handler(event) {
  const headers = event.response.headers;
  let note = headers['x-linnet-variant'] ? headers['x-linnet-variant'].value : '';
  delete headers['x-linnet-variant'];
  const isPrefetch = ['sec-purpose', 'purpose', 'x-purpose', 'x-moz'].some((name) => {
    const header = event.request.headers[name];
    return header && /prefetch|prerender|preview/i.test(header.value);
  });
  if (isPrefetch && !note.includes('!')) note += '!prefetch';
  try {
    if (note) cf.logCustomData(note);
  } catch (error) {
    // The visitor matters more than the note: the click is counted without it.
    console.log('the note was not logged: ' + error);
  }
  return event.response;
}
