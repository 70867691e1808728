// The device's hands in the Live Set. It answers the app's requests, and decides nothing musical.
// Max's js object speaks ES5. ports/device_script.py describes how a request travels.

autowatch = 0;
inlets = 1;
outlets = 2; // parts of answers, and the line above the clip buttons

var PART_CHARACTERS = 720;
var MOST_PARTS = 8192;
var MOST_NOTES = 20000;
var MONITOR_IN = 0; // a track that monitors its input plays no clips
var MARKS = ["looping", "loop_start", "loop_end", "start_marker", "end_marker"];

var call = null; // the request in hand: {id, parts, missing, answer}
var cursor = null; // one LiveAPI object, moved about: each new one stays in Live's memory
var opened = null; // the clip that the app is working on: {id, state}
var originals = {}; // by clip id: {notes, written}

function part(id, index, count) {
    if (!(count >= 1 && count <= MOST_PARTS && index >= 0)) return;
    if (!call || call.id !== id) call = { id: id, parts: [], missing: count, answer: null };
    if (call.answer === null && index < count && call.parts[index] === undefined) {
        call.parts[index] = toText(arrayfromargs(arguments).slice(3));
        // A request runs once, however often its parts arrive.
        if (--call.missing === 0) call.answer = answer(call.parts.join(""));
    }
    var text = call.answer || "";
    var head = [id, index, Math.ceil(text.length / PART_CHARACTERS)];
    outlet(0, head.concat(toNumbers(text.substr(index * PART_CHARACTERS, PART_CHARACTERS))));
}

// Three ASCII characters to a number, since every string sent would stay in Max's memory.
function toText(numbers) {
    return numbers.map(function (n) {
        return String.fromCharCode(n >> 14, (n >> 7) & 127, n & 127);
    }).join("");
}

function toNumbers(text) {
    var numbers = [];
    while (text.length % 3) text += " ";
    for (var i = 0; i < text.length; i += 3) {
        numbers.push(text.charCodeAt(i) << 14 | text.charCodeAt(i + 1) << 7 | text.charCodeAt(i + 2));
    }
    return numbers;
}

function answer(text) {
    var reply;
    try {
        var request = JSON.parse(text);
        if (!REQUESTS.hasOwnProperty(request.ask)) throw new Error("The request is unknown.");
        reply = { result: REQUESTS[request.ask](request) };
    } catch (error) {
        reply = { error: String(error.message) };
    }
    return JSON.stringify(reply).replace(/[\u007f-\uffff]/g, function (character) {
        return "\\u" + ("000" + character.charCodeAt(0).toString(16)).slice(-4);
    });
}

// Live's objects are passed about by id, and 0 is no object.

function idOf(api) {
    return Number(String(api.id).replace("id ", ""));
}

function find(path) {
    if (cursor) cursor.path = path;
    else cursor = new LiveAPI(null, path);
    return idOf(cursor);
}

function at(id) {
    if (!cursor) find("live_set");
    cursor.id = id;
    if (!idOf(cursor)) throw new Error("The clip is no longer there.");
    return cursor;
}

function number(id, property) {
    return Number(at(id).get(property)[0]);
}

function numbers(id, properties) {
    var values = { id: id };
    properties.forEach(function (property) { values[property] = number(id, property); });
    return values;
}

function nameOf(id) {
    return [].concat(at(id).get("name")).join(" ");
}

function children(id, name) {
    return [].concat(at(id).get(name)).map(Number).filter(function (child) { return child > 0; });
}

// The chains that hold an object, from the inside out, and then its track.
function holders(id) {
    var found = [];
    while ((id = children(id, "canonical_parent")[0])) {
        var type = at(id).type;
        if (type === "Track" || /Chain$/.test(type)) found.push(id);
        if (type === "Track") break;
    }
    return found;
}

function ownTrack() {
    return holders(find("this_device")).pop();
}

function drumRack(holder) {
    var devices = children(holder, "devices");
    for (var i = 0; i < devices.length; i++) {
        if (number(devices[i], "can_have_drum_pads")) return devices[i];
        var chains = number(devices[i], "can_have_chains") ? children(devices[i], "chains") : [];
        var inner = chains.map(drumRack).filter(Boolean)[0];
        if (inner) return inner;
    }
    return 0;
}

function allNotes(clip) {
    var notes = JSON.parse(at(clip).call("get_all_notes_extended")).notes;
    return notes.sort(function (a, b) { return a.note_id - b.note_id; });
}

function byId(notes) {
    var index = {};
    notes.forEach(function (note) { index[note.note_id] = note; });
    return index;
}

function state(clip) {
    return JSON.stringify([allNotes(clip), numbers(clip, MARKS)]);
}

function selectedClip() {
    var clip = find("live_set view detail_clip");
    if (!clip || holders(clip).pop() !== ownTrack() || !number(clip, "is_midi_clip")) {
        throw new Error("Select a MIDI clip on this track first.");
    }
    if (number(clip, "is_recording")) throw new Error("The clip is still recording.");
    return clip;
}

// Changes a clip's notes in place where it can, which keeps their MPE data.
function become(clip, notes) {
    var present = byId(allNotes(clip)), wanted = byId(notes), changed = [], added = [];
    notes.forEach(function (note) {
        var old = present[note.note_id];
        if (!old) {
            var copy = JSON.parse(JSON.stringify(note));
            delete copy.note_id;
            added.push(copy);
        } else if (JSON.stringify(old) !== JSON.stringify(note)) {
            changed.push(note);
        }
    });
    Object.keys(present).forEach(function (id) {
        if (!wanted[id]) at(clip).call("remove_notes_by_id", Number(id));
    });
    if (changed.length) at(clip).call("apply_note_modifications", { notes: changed });
    if (added.length) at(clip).call("add_new_notes", { notes: added });

    // Live refuses by posting to the console, so only reading back shows that a write was whole.
    var written = allNotes(clip), writtenById = byId(written);
    return written.length === notes.length && changed.every(function (note) {
        var now = writtenById[note.note_id];
        return now && Math.abs(now.start_time - note.start_time) < 0.001;
    });
}

function rewrite(clip, notes) {
    var before = allNotes(clip);
    if (become(clip, notes)) return before;
    become(clip, before);
    throw new Error("Live did not take every note, so the clip was left as it was.");
}

function toRow(note) {
    return [note.pitch, note.start_time, note.duration, note.velocity];
}

function newNote(row) {
    return { pitch: row[0], start_time: row[1], duration: row[2], velocity: row[3] };
}

function placing(clip, more) {
    return numbers(clip, MARKS.concat(["muted", "has_groove", "is_recording"], more));
}

function slotClip(track, index) {
    return index >= 0 ? children(children(track, "clip_slots")[index], "clip")[0] : 0;
}

var REQUESTS = {
    say: function (request) {
        outlet(1, ["set", String(request.text)]);
    },

    pads: function () {
        var rack = holders(find("this_device")).map(drumRack).filter(Boolean)[0];
        var pads = (rack ? children(rack, "drum_pads") : []).filter(function (pad) {
            return children(pad, "chains").length;
        }).map(function (pad) {
            return [number(pad, "note"), nameOf(pad)];
        });
        return { track: nameOf(ownTrack()), pads: pads };
    },

    // Live's loop and, if asked, the clips that this track plays in the beats ahead.
    song: function (request) {
        var track = ownTrack(), set = find("live_set");
        var song = numbers(set, ["loop", "loop_start", "loop_length", "clip_trigger_quantization"]);
        if (!request.ahead || number(track, "current_monitoring_state") === MONITOR_IN) return song;
        song.back_to_arranger = number(set, "back_to_arranger");
        song.playing_slot_index = number(track, "playing_slot_index");
        song.fired_slot_index = number(track, "fired_slot_index");
        var playing = slotClip(track, song.playing_slot_index);
        var fired = slotClip(track, song.fired_slot_index);
        if (fired) song.fired = placing(fired, ["launch_quantization"]);
        if (playing) song.playing = placing(playing, ["playing_position"]);
        var now = song.current_song_time = number(set, "current_song_time");
        song.arranged = children(track, "arrangement_clips").filter(function (clip) {
            var start = number(clip, "start_time"), end = number(clip, "end_time");
            return [now, song.loop_start].some(function (from) {
                return start < from + request.ahead && end > from;
            });
        }).map(function (clip) { return placing(clip, ["start_time", "end_time"]); });
        return song;
    },

    // The notes that are sure to sound, for each [clip, from, length].
    notes: function (request) {
        return request.spans.map(function (span) {
            var found = at(span[0]).call("get_notes_extended", 0, 128, span[1], span[2]);
            return JSON.parse(found).notes.filter(function (note) {
                return !note.mute && note.probability >= 1;
            }).map(toRow);
        });
    },

    open: function () {
        var clip = selectedClip(), notes = allNotes(clip);
        if (notes.length > MOST_NOTES) {
            throw new Error("The clip has over " + MOST_NOTES + " notes; split it first.");
        }
        opened = { id: clip, state: state(clip) };
        var found = numbers(clip, MARKS.concat(["signature_numerator", "signature_denominator"]));
        found.notes = notes.map(function (note) {
            return toRow(note).concat(note.note_id, Number(note.mute));
        });
        return found;
    },

    // Each row is [pitch, start, duration, velocity, id]. A row with no id is a new note.
    edit: function (request) {
        var clip = request.clip;
        if (!opened || opened.id !== clip || opened.state !== state(clip)) {
            throw new Error("The clip was edited meanwhile, so it was left alone.");
        }
        var present = allNotes(clip), presentById = byId(present);
        var untouched = originals[clip] && originals[clip].written === JSON.stringify(present);
        var before = rewrite(clip, request.notes.map(function (row) {
            var note = presentById[row[4]] || {}, fields = newNote(row);
            for (var field in fields) note[field] = fields[field];
            return note;
        }));
        originals[clip] = {
            notes: untouched ? originals[clip].notes : before,
            written: JSON.stringify(allNotes(clip))
        };
    },

    // A swap, so that restoring loses nothing either.
    restore: function () {
        var clip = selectedClip();
        if (!originals[clip]) throw new Error("This device has not changed that clip.");
        originals[clip] = { notes: rewrite(clip, originals[clip].notes), written: null };
    },

    // Into the first empty slot of this track, from the highlighted one down and then from the top.
    create: function (request) {
        var slots = children(ownTrack(), "clip_slots");
        var from = Math.max(0, slots.indexOf(find("live_set view highlighted_clip_slot")));
        var slot = slots.slice(from).concat(slots).filter(function (each) {
            return !number(each, "has_clip");
        })[0];
        if (!slot) throw new Error("This track has no empty slot; add a scene.");
        at(slot).call("create_clip", request.length);
        var clip = children(slot, "clip")[0];
        if (!clip) throw new Error("Live made no clip. Is the track frozen?");
        if (!become(clip, request.notes.map(newNote))) {
            at(slot).call("delete_clip");
            throw new Error("Live did not take every note, so no clip was made.");
        }
        at(clip).set("signature_numerator", request.meter[0]);
        at(clip).set("signature_denominator", request.meter[1]);
        at(clip).set("name", request.name);
        return slots.indexOf(slot);
    }
};
