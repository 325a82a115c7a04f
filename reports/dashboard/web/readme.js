// The badge and the chart of a series, with the Markdown that shows them in a README.

/**
 * Why a README's readers could not load the image; null if they can.
 * @param {URL} image
 */
function readmeObstacle(image) {
  if (image.protocol === 'file:' || /^(127\.[\d.]+|0\.0\.0\.0|\[::1\]|(.*\.)?localhost)$/
    .test(image.hostname)) {
    return 'This address works only on your own machine. Publish the dashboard, and open this page '
      + 'there to get the Markdown.';
  }
  return live.state && !live.state.is_public ? 'These images need a sign-in, which a README cannot '
    + 'give. Make the project public, or publish the site that wick report writes.' : null;
}

/** @param {Series} series */
function readmeCard(series) {
  const page = new URL(trendAddress(series), location.href).href
    .replace(/[()]/g, (bracket) => `%${bracket.charCodeAt(0).toString(16)}`);
  /** @param {string} kind */
  const source = (kind) => new URL(`${kind}s/${series.id}.svg`, location.href);
  /** @param {string} kind */
  const markdown = (kind) => {
    const field = html('input', {
      readonly: true, value: `[![${kind}](${source(kind)})](${page})`, 'aria-label': `The ${kind}`,
    });
    field.onfocus = () => field.select();
    return field;
  };
  const body = html('div');
  const details = html('details', { class: 'card embed' },
    html('summary', {}, 'A badge and a chart for your README'), body);
  details.ontoggle = async () => {
    await live.firstLook;
    const obstacle = readmeObstacle(source('badge'));
    setContent(body, obstacle && html('p', { class: 'notice' }, obstacle),
      ['badge', 'chart'].map((kind) => [
        html('img', { src: source(kind).href, alt: `The ${kind} of this benchmark` }),
        !obstacle && markdown(kind)]));
  };
  return details;
}
