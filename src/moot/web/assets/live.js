// Keeps a page up to date. Events come over a WebSocket; the server draws the record, and changed parts are swapped in.
{
  const REDRAW_PAUSE_MS = 250;
  const LIST_REFRESH_MS = 3000;
  const LONGEST_RETRY_MS = 5000;
  const FINAL_CLOSE_CODES = [1000, 1008];
  const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
  const partsOf = (page) => [...page.querySelectorAll("[data-part]")];
  const make = (tag, textContent) => Object.assign(document.createElement(tag), { textContent });

  // Each part as the server last drew it. One that is unchanged is left alone, with whatever was typed into it.
  const drawn = new WeakMap();

  const swapIn = (page) => {
    const old = new Map(partsOf(document).map((part) => [part.dataset.part, part]));
    const focused = document.activeElement;
    let previous;
    for (const fresh of partsOf(page)) {
      let part = old.get(fresh.dataset.part);
      old.delete(fresh.dataset.part);
      if (!part || drawn.get(part) !== fresh.outerHTML) {
        drawn.set(fresh, fresh.outerHTML);
        if (part) part.replaceWith(fresh);
        else previous.after(fresh);
        part = fresh;
      }
      previous = part;
    }
    for (const part of old.values()) part.remove();
    if (!focused.isConnected) {
      const twin = [...document.querySelectorAll("main :is(a, input, button)")].find((each) => each.isEqualNode(focused));
      (twin ?? document.getElementById("main")).focus({ preventScroll: true });
    }
    document.dispatchEvent(new Event("moot:drawn"));
  };

  let stale = false;
  let drawing = false;
  const redraw = async () => {
    stale = true;
    if (drawing) return;
    drawing = true;
    while (stale) {
      stale = false;
      try {
        const reply = await fetch(location.pathname + location.search, { headers: { Accept: "text/html" } });
        if (reply.status >= 500) throw new Error(reply.statusText);
        if (!reply.ok) return location.reload(); // Signed out, or the run was deleted: the page says which.
        swapIn(new DOMParser().parseFromString(await reply.text(), "text/html"));
      } catch {
        stale = true;
        await pause(LIST_REFRESH_MS);
      }
      await pause(REDRAW_PAUSE_MS);
    }
    drawing = false;
  };

  const eventElement = (event) => {
    const item = make("li", "");
    Object.assign(item.dataset, { seq: event.seq, kind: event.kind });
    item.className = event.failed ? "bad" : "";
    item.title = event.path;
    const words = make("span", "");
    words.append(...(event.actor ? [make("b", event.actor)] : []), make("span", event.text));
    const time = make("time", new Date(event.at).toLocaleTimeString([], { hourCycle: "h23" }));
    item.append(words, Object.assign(time, { dateTime: event.at }));
    return item;
  };

  const watch = (path) => {
    const list = document.getElementById("events");
    const connection = document.getElementById("connection");
    let last = null;
    let retry = 250;

    const showLatest = () => {
      const latest = document.getElementById("latest");
      if (latest && last) latest.textContent = [last.actor, last.text].filter(Boolean).join(": ");
    };
    document.addEventListener("moot:drawn", showLatest);

    const connect = () => {
      const socket = new WebSocket(`${location.origin.replace("http", "ws")}${path}?after=${last?.seq ?? -1}`);
      socket.onmessage = ({ data }) => {
        const message = JSON.parse(data);
        if (message.type !== "error") [connection.textContent, retry] = ["live", 250];
        if (message.type === "event") {
          const following = list.scrollHeight - list.scrollTop - list.clientHeight < 40;
          list.append(eventElement((last = message)));
          if (following) list.scrollTop = list.scrollHeight;
          showLatest();
        }
        redraw();
      };
      socket.onclose = ({ code }) => {
        const final = FINAL_CLOSE_CODES.includes(code);
        connection.textContent = final ? "" : "reconnecting…";
        if (!final) setTimeout(connect, (retry = Math.min(retry * 2, LONGEST_RETRY_MS)));
      };
    };
    connect();
  };

  // Before any other script has touched the parts.
  document.addEventListener("readystatechange", () => {
    if (document.readyState !== "interactive") return;
    for (const part of partsOf(document)) drawn.set(part, part.outerHTML);
    const run = document.querySelector("[data-events]");
    if (run) watch(run.dataset.events);
    if (document.querySelector("[data-refresh]")) setInterval(() => document.hidden || redraw(), LIST_REFRESH_MS);
  });
  document.addEventListener("moot:changed", redraw);
}
