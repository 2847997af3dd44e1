// The transcript follows the player; a click seeks, and a selection sets the ends of a clip.
const player = document.querySelector("video");
const transcript = document.querySelector("#transcript");
const words = [...transcript.querySelectorAll("[data-start]")];
const clip = document.querySelector("#clip");
let current;

function follow() {
  const word = words.findLast((each) => each.dataset.start <= player.currentTime + 0.05);
  if (word === current) return;
  current?.classList.remove("now");
  current = word;
  word?.classList.add("now");
  const top = word ? word.offsetTop - transcript.scrollTop : 0;
  if (getSelection().isCollapsed && (top < 0 || top > transcript.clientHeight - 40)) {
    transcript.scrollTop = word.offsetTop - transcript.clientHeight / 3;
  }
}

function begin() {
  player.classList.toggle("sound", !player.videoWidth);
  player.currentTime = player.dataset.from;
  player.play().catch(() => {}); // a browser may want a tap first
}

if (player.readyState) begin();
else player.addEventListener("loadedmetadata", begin, { once: true });
player.addEventListener("timeupdate", follow);

transcript.addEventListener("click", (event) => {
  const word = event.target.closest("[data-start]");
  if (word && getSelection().isCollapsed) player.currentTime = word.dataset.start;
});

document.addEventListener("selectionchange", () => {
  const selection = getSelection();
  const chosen = selection.isCollapsed ? [] : words.filter((word) => selection.containsNode(word, true));
  if (!chosen.length) return;
  clip.elements.start.value = Math.max(0, chosen[0].dataset.start - 0.3).toFixed(1);
  clip.elements.end.value = (Number(chosen.at(-1).dataset.end) + 0.4).toFixed(1);
});
