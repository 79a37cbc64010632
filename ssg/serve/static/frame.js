// Shows the page named after the # at the width and in the colours that the query asks for.
const frame = document.querySelector("iframe");
frame.className = [...new URLSearchParams(location.search).values()].join(" ");
frame.src = `${location.origin}/${location.hash.slice(2)}`;
frame.onload = () => {
  const page = frame.contentDocument;
  document.title = page.title;
  history.replaceState(null, "", `#${page.location.pathname}`);
  // Other sites will not be framed.
  page.addEventListener("click", ({ target }) => {
    const link = target.closest("a[href]");
    if (link && link.origin !== location.origin) link.target = "_blank";
  });
};
