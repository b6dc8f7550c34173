// A link such as #size names a panel, which may be in another family than the one on show.
(() => {
  "use strict";

  function follow() {
    const key = location.hash.slice(1);
    if (!key || document.getElementById(key)) return;
    const links = [...document.querySelectorAll(".families a")];
    const family = links.find((link) => link.dataset.measures.split(" ").includes(key));
    if (family && !family.hasAttribute("aria-current")) location.replace(family.pathname + family.search + location.hash);
  }

  follow();
  addEventListener("hashchange", follow);
})();
