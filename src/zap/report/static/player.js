// The controls. The film of a tab is its cards in order, and each card has one or more shots.

const TURN_SECONDS = 3;
const STEP_SECONDS = 2.2;
const CARD_SECONDS = 9; // many like steps go faster
const RESTING = 0.2; // of each shot, at its end

const main = document.querySelector("main");

function clipsOf(card) {
  const shots = card.dataset.film.split(",").map((index) => data.shots[index]);
  const each = Math.max(Math.min(STEP_SECONDS, CARD_SECONDS / shots.length), 0.6);
  return shots.map((shot) => ({ shot, seconds: shot.was ? TURN_SECONDS : each }));
}

const secondsOf = (clips) => clips.reduce((sum, clip) => sum + clip.seconds, 0);

// The slider counts cards, or runs from 0 to 1 along the path of an inspected shot.
class Player {
  slider = byId("time");
  playingTo = null;

  constructor(painter) {
    this.view = painter && new View(painter, (shot) => this.open(this.tab.querySelector(`[data-shot="${shot}"]`)));
    const act = (id, action) => (byId(id).onclick = () => byId(id).ariaDisabled !== "true" && action());
    act("play", () => (this.playingTo === null ? this.playOn() : this.play(null)));
    act("back", () => this.playCard(this.index === null ? this.cards.length - 1 : this.index - 1));
    act("next", () => this.playCard(this.index === null ? 0 : this.index + 1));
    act("whole", () => this.showWhole());
    act("print", () => print());
    this.slider.oninput = () => this.seek(this.slider.valueAsNumber);
    byId("explode").oninput = () => this.update();
    main.onclick = ({ target }) => {
      const link = target.closest(".link");
      if (link?.dataset.shot) this.open(link);
      else if (link) this.playCard(this.cards.indexOf(link.closest(".card")));
    };
    for (const button of document.querySelectorAll("[data-tab]")) {
      button.hidden = !byId(button.dataset.tab).childElementCount;
      button.onclick = () => this.showTab(button.dataset.tab);
    }
  }

  showTab(name) {
    for (const button of document.querySelectorAll("[data-tab]")) {
      button.ariaPressed = button.dataset.tab === name;
      byId(button.dataset.tab).hidden = button.dataset.tab !== name;
    }
    this.tab = byId(name);
    this.cards = [...this.tab.querySelectorAll(".card")];
    main.scrollTop = 0;
    this.showWhole();
    const stuck = this.tab.querySelector("#blocked p > [data-shot]");
    if (stuck) this.open(stuck);
  }

  showWhole() {
    if (this.view) this.view.steered = false;
    this.inspect(data.shots[data.whole], this.cards.length ? "The finished assembly" : "The assembly", null);
  }

  open(link) {
    const index = this.cards.indexOf(link.closest(".card"));
    this.inspect(data.shots[link.dataset.shot], link.textContent, index < 0 ? null : index);
  }

  // `index` is the card that it belongs to, if any.
  inspect(shot, caption, index) {
    const moves = shot.path.length > 1;
    Object.assign(this, { inspected: { shot, caption, moves }, index });
    this.slider.max = moves ? 1 : this.cards.length;
    this.time = moves ? 0 : index === null ? this.cards.length : index + 1;
    byId("explode").value = 0;
    this.play(moves ? 1 : null);
  }

  seek(time, end = null) {
    if (!this.inspected?.moves) this.inspected = null;
    this.time = time;
    this.play(end);
  }

  playOn() {
    const end = Number(this.slider.max);
    byId("explode").value = 0;
    this.seek(this.time < end ? this.time : 0, end);
  }

  playCard(index) {
    [this.inspected, this.index, this.slider.max] = [null, null, this.cards.length];
    byId("explode").value = 0;
    this.seek(index + 1e-6, index + 1);
  }

  // Plays until `end`. Null stops.
  play(end) {
    cancelAnimationFrame(this.frame);
    this.playingTo = end;
    byId("play").textContent = end === null ? "Play" : "Pause";
    let last = performance.now();
    const tick = () => {
      const seconds = this.inspected ? STEP_SECONDS : secondsOf(clipsOf(this.cards[this.index]));
      const now = performance.now();
      // A slow frame must not skip a card.
      this.time = Math.min(this.time + (now - last) / 1000 / seconds, Math.floor(this.time) + 1 + 1e-6, end);
      last = now;
      if (this.time >= end) return this.play(null);
      this.update();
      this.frame = requestAnimationFrame(tick);
    };
    if (end !== null) this.frame = requestAnimationFrame(tick);
    this.update();
  }

  // A whole number is the end of the card before it.
  moment() {
    if (this.inspected) return { ...this.inspected, progress: this.inspected.moves ? this.time : 1 };
    this.enter(Math.max(Math.ceil(this.time) - 1, 0));
    const card = this.cards[this.index];
    const clips = clipsOf(card);
    let left = (this.time - this.index) * secondsOf(clips);
    while (clips.length > 1 && left > clips[0].seconds) left -= clips.shift().seconds;
    const [{ shot, seconds }] = clips;
    const share = Math.min(left / seconds / (1 - RESTING), 1);
    const caption = ((shot.was && card.querySelector("p.turn")) || card.querySelector("h3")).textContent;
    return { shot, caption, progress: share * share * (3 - 2 * share) };
  }

  // Brings the card's words into view.
  enter(index) {
    if (index === this.index) return;
    this.index = index;
    const top = this.cards[index].offsetTop - main.scrollTop;
    if (top < 0 || top + this.cards[index].offsetHeight > main.clientHeight) main.scrollTop += top - 8;
  }

  update() {
    const { shot, caption, progress } = this.moment();
    const { cards, index } = this;
    this.view?.show(shot, progress, byId("explode").valueAsNumber);
    const words = this.view ? caption : `${caption} (the pictures need WebGL, which this browser has not started)`;
    if (byId("caption").textContent !== words) byId("caption").textContent = words;
    const last = index === cards.length - 1;
    byId("count").textContent = index === null ? "" : `${index + 1} of ${cards.length}${last ? ", the end" : ""}`;
    byId("back").ariaDisabled = !cards.length || index === 0;
    byId("next").ariaDisabled = !cards.length || last;
    byId("play").ariaDisabled = this.slider.disabled = !cards.length && !this.inspected.moves;
    byId("legend").hidden = !cards.length;
    this.slider.value = this.time;
    cards.forEach((card, each) => card.classList.toggle("current", each === index));
  }
}

const painter = startPainter();
const player = new Player(painter);
player.showTab(location.hash === "#engineer" ? "engineer" : data.opening);
if (painter) drawStills(painter);
else document.body.classList.add("blind");
