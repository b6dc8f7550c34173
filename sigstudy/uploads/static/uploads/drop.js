// Sends the chosen or dropped files in batches, each with its path, and then opens the upload's page.
"use strict";

{
  const BATCH_FILES = 100; // Django's limit for one request
  const BATCH_BYTES = 2_000_000; // small enough for the server to keep in memory
  const form = document.querySelector("form.drop");
  const status = form.querySelector("[role=status]");
  const bar = form.querySelector("progress");
  const problem = form.querySelector("[role=alert]");
  let busy = false;

  async function filesUnder(entry, found) {
    if (entry.isFile) {
      const file = await new Promise((resolve, reject) => entry.file(resolve, reject));
      found.push({ file, path: entry.fullPath });
      status.textContent = `Found ${found.length.toLocaleString("en")} files`;
      checkCount(found.length);
      return;
    }
    const reader = entry.createReader();
    for (;;) {
      const entries = await new Promise((resolve, reject) => reader.readEntries(resolve, reject));
      if (!entries.length) return;
      await Promise.all(entries.map((each) => filesUnder(each, found)));
    }
  }

  function checkCount(count) {
    const most = Number(form.dataset.mostFiles);
    if (count > most) throw new Error(`An upload holds at most ${most.toLocaleString("en")} files. Split it.`);
  }

  const sizeOf = (items) => items.reduce((sum, { file }) => sum + file.size, 0);

  function inBatches(items) {
    const batches = [[]];
    for (const item of items) {
      const last = batches.at(-1);
      if (last.length === BATCH_FILES || (last.length && sizeOf(last) + item.file.size > BATCH_BYTES)) batches.push([]);
      batches.at(-1).push(item);
    }
    return batches;
  }

  function titleOf(items) {
    const tops = [...new Set(items.map(({ path }) => path.split("/").find(Boolean)))];
    return tops.length === 1 ? tops[0] : `${tops[0]} and ${tops.length - 1} more`;
  }

  // XMLHttpRequest, because fetch reports no progress while it sends.
  function post(url, body, onProgress) {
    return new Promise((resolve, reject) => {
      const request = new XMLHttpRequest();
      const fail = (cause) => reject(new Error(`${cause} Nothing entered the study. Try again.`));
      request.open("POST", url);
      request.setRequestHeader("Accept", "application/json");
      request.upload.addEventListener("progress", (event) => onProgress(event.loaded / event.total));
      request.addEventListener("error", () => fail("The server could not be reached, or a file could not be opened."));
      request.addEventListener("load", () => {
        if (request.getResponseHeader("Content-Type") === "application/json") return resolve(JSON.parse(request.response));
        const page = new DOMParser().parseFromString(request.response, "text/html");
        const said = [...page.querySelectorAll("h1, h1 + p")].map((each) => each.textContent).join(": ");
        fail(`The server answered “${said || request.status}”.`);
      });
      request.send(body);
    });
  }

  async function send(items) {
    if (!items.length) throw new Error("There are no files in that.");
    checkCount(items.length);
    if (sizeOf(items) > Number(form.dataset.mostBytes)) throw new Error("An upload holds at most 1 GB. Zip it or split it.");
    const order = new Intl.Collator("en", { numeric: true });
    const batches = inBatches(items.sort((a, b) => order.compare(a.path, b.path)));
    const title = titleOf(items);
    let answer = { next: form.action };
    let sent = 0;
    Object.assign(bar, { max: items.length, value: 0, hidden: false });
    for (const batch of batches) {
      const body = new FormData();
      body.set("csrfmiddlewaretoken", form.elements.csrfmiddlewaretoken.value);
      body.set("title", title);
      if (batch !== batches.at(-1)) body.set("more", "1");
      for (const { file, path } of batch) {
        body.append("files", file, "file");
        body.append("paths", path);
      }
      status.textContent = `Sending ${title}: file ${(sent + 1).toLocaleString("en")} of ${items.length.toLocaleString("en")}`;
      answer = await post(answer.next, body, (share) => (bar.value = sent + share * batch.length));
      if (answer.page) return answer.page;
      sent += batch.length;
    }
  }

  async function upload(gather) {
    if (busy) return;
    [busy, problem.hidden] = [true, true];
    try {
      const page = await send(await gather());
      busy = false;
      location.assign(page);
    } catch (error) {
      [busy, problem.textContent, problem.hidden] = [false, error.message, false];
    }
    [status.textContent, bar.hidden] = ["", true];
    form.reset();
  }

  form.addEventListener("change", ({ target }) =>
    upload(() => [...target.files].map((file) => ({ file, path: file.webkitRelativePath || file.name }))),
  );
  // The whole page takes a drop, so that a near miss doesn't open the file instead.
  document.addEventListener("dragover", (event) => {
    event.preventDefault();
    form.classList.add("over");
  });
  document.addEventListener("dragleave", () => form.classList.remove("over"));
  document.addEventListener("drop", (event) => {
    event.preventDefault();
    form.classList.remove("over");
    const dropped = [...event.dataTransfer.items].map((item) => [item.webkitGetAsEntry(), item.getAsFile()]);
    upload(async () => {
      const found = [];
      for (const [entry, file] of dropped) {
        if (entry) await filesUnder(entry, found);
        else if (file) found.push({ file, path: file.name });
      }
      return found;
    });
  });
  addEventListener("beforeunload", (event) => busy && event.preventDefault());
}
