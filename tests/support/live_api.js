// Runs the device's script against a mock of Live's API, one JSON line in and one out.
// Like Live, it reports a bad call on the console and throws nothing.
const vm = require("vm");

const objects = [null];
let posts = [], outlets = [], nextNoteId = 1;

function make(type, parent, fields) {
  const object = { id: objects.length, type, canonical_parent: parent, ...fields };
  objects.push(object);
  return object;
}

const song = make("Song", null, {
  loop: 0, loop_start: 0, loop_length: 16, clip_trigger_quantization: 4, back_to_arranger: 0,
  current_song_time: 0,
});
song.view = make("Song.View", song, { detail_clip: null, highlighted_clip_slot: null });

function addTrack() {
  const track = make("Track", song, {
    name: "Drums", devices: [], arrangement_clips: [], playing_slot_index: -1, fired_slot_index: -1,
    current_monitoring_state: 1,
  });
  track.clip_slots = [0, 1, 2].map(() => make("ClipSlot", track, { clip: null, has_clip: 0 }));
  return track;
}

function addDevice(holder, fields) {
  const device = make("Device", holder, { can_have_drum_pads: 0, can_have_chains: 0, ...fields });
  holder.devices.push(device);
  return device;
}

function addChain(holder) {
  const rack = addDevice(holder, { can_have_chains: 1 });
  rack.chains = [make("Chain", rack, { devices: [] })];
  return rack.chains[0];
}

function addDrumRack(holder, names) {
  const rack = addDevice(holder, { can_have_drum_pads: 1, can_have_chains: 1, chains: [] });
  rack.drum_pads = Array.from({ length: 128 }, (_, note) => make("DrumPad", rack, {
    note, name: names[note] ?? "C1", chains: note in names ? [make("DrumChain", rack, {})] : [],
  }));
}

function addNotes(clip, notes) {
  for (const note of notes) {
    clip.notes.push({
      note_id: nextNoteId++, pitch: 0, start_time: 0, duration: 0, velocity: 100, mute: 0,
      probability: 1, velocity_deviation: 0, release_velocity: 64, ...note,
    });
  }
}

// `holder` is a clip slot, or a track for its Arrangement.
function addClip(holder, { notes = [], ...fields }) {
  const clip = make("Clip", holder, {
    name: "", is_midi_clip: 1, is_recording: 0, muted: 0, has_groove: 0, launch_quantization: 0,
    looping: 1, loop_start: 0, loop_end: 4, start_marker: 0, end_marker: 4, playing_position: 0,
    signature_numerator: 4, signature_denominator: 4, start_time: 0, end_time: 4, notes: [],
    ...fields,
  });
  addNotes(clip, notes);
  if (holder.type === "Track") holder.arrangement_clips.push(clip);
  else Object.assign(holder, { clip, has_clip: 1 });
  return clip;
}

// Harsher than Live, which might only shorten it: a note that another runs into is lost.
function dropOverlaps(clip) {
  clip.notes.sort((a, b) => a.pitch - b.pitch || a.start_time - b.start_time);
  clip.notes = clip.notes.filter((note, i, all) => !(
    all[i - 1]?.pitch === note.pitch
    && all[i - 1].start_time + all[i - 1].duration > note.start_time + 1e-9));
}

const sound = (note) => Number.isInteger(note.pitch) && note.duration > 0
  && Number.isFinite(note.start_time) && note.velocity >= 0 && note.velocity <= 127;

const FUNCTIONS = {
  get_all_notes_extended: (clip) => JSON.stringify({ notes: clip.notes }),
  get_notes_extended: (clip, pitch, pitches, from, span) => JSON.stringify({
    notes: clip.notes.filter((note) => note.pitch >= pitch && note.pitch < pitch + pitches
      && note.start_time >= from && note.start_time < from + span),
  }),
  add_new_notes(clip, { notes }) {
    if (!notes.every((note) => sound(note) && !("note_id" in note))) throw Error("bad note");
    addNotes(clip, notes.slice(0, faults.takesOnly));
    faults.takesOnly = Infinity;
    dropOverlaps(clip);
  },
  apply_note_modifications(clip, { notes }) {
    const present = new Map(clip.notes.map((note) => [note.note_id, note]));
    if (!notes.every((note) => sound(note) && present.has(note.note_id))) throw Error("bad note");
    for (const note of notes) Object.assign(present.get(note.note_id), note);
    dropOverlaps(clip);
  },
  remove_notes_by_id(clip, ...ids) {
    const kept = clip.notes.filter((note) => !ids.includes(note.note_id));
    if (kept.length + ids.length !== clip.notes.length) throw Error("no such note");
    clip.notes = kept;
  },
  create_clip(slot, length) {
    if (slot.has_clip) throw Error("the slot is taken");
    addClip(slot, { loop_end: length, end_marker: length });
  },
  delete_clip: (slot) => void Object.assign(slot, { clip: null, has_clip: 0 }),
};

const faults = { takesOnly: Infinity };
const track = addTrack();
let device = addDevice(track);

class LiveAPI {
  constructor(callback, path) { this.path = path; }
  set path(path) {
    const [root, ...steps] = path.split(" ");
    this.object = steps.reduce((at, step) => at?.[step], { live_set: song, this_device: device }[root]);
  }
  set id(id) { this.object = objects[id]; }
  get id() { return String(this.object?.id ?? 0); }
  get type() { return this.object.type; }
  get(name) {
    const value = this.object?.[name];
    if (value === undefined) return void posts.push(`${this.object?.type} has no ${name}`);
    if (typeof value !== "object") return [value];
    return [].concat(value).flatMap((child) => ["id", child?.id ?? 0]);
  }
  set(name, value) {
    if (name in this.object) this.object[name] = value;
    else posts.push(`${this.object.type} has no ${name}`);
  }
  call(name, ...given) {
    try {
      return FUNCTIONS[name](this.object, ...JSON.parse(JSON.stringify(given)));
    } catch (error) {
      posts.push(`${name}: ${error.message}`);
    }
  }
}

const max = vm.createContext({
  LiveAPI,
  outlet: (index, atoms) => outlets.push([index, atoms]),
  post: (text) => posts.push(text),
  arrayfromargs: (given) => Array.from(given),
});
// Max's js object has none of what came after ES5.
vm.runInContext(`
  for (const name of "find findIndex includes fill flat flatMap at keys values entries".split(" ")) delete Array.prototype[name];
  for (const name of "includes startsWith endsWith padStart padEnd repeat at".split(" ")) delete String.prototype[name];
  delete Object.assign; delete Object.values; delete Object.entries; delete Array.from;
  delete Number.isInteger; delete Math.trunc; delete Math.sign;
  Map = Set = Promise = Symbol = console = undefined;`, max);

require("readline").createInterface({ input: process.stdin }).on("line", (line) => {
  const { script, message, code, given } = JSON.parse(line);
  let value;
  if (script) vm.runInContext(script, max);
  if (code) value = eval(code);
  if (message) max[message[0]](...message.slice(1));
  const links = (key, each) => (key === "canonical_parent" ? undefined : each);
  console.log(JSON.stringify({ value, outlets, posts }, links));
  posts = [], outlets = [];
});
