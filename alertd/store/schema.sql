-- Times named `aired`, `created`, `due` and the like are UTC seconds; `start`, `stop` and `at` are seconds in a recording.

CREATE TABLE facts (name TEXT PRIMARY KEY, value NOT NULL) WITHOUT ROWID;

CREATE TABLE recordings (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    key TEXT NOT NULL UNIQUE,
    kind TEXT NOT NULL,
    channel TEXT NOT NULL COLLATE NOCASE,
    source TEXT NOT NULL,
    path TEXT NOT NULL,
    language TEXT,
    aired REAL,
    digest TEXT NOT NULL,
    monitored INTEGER NOT NULL,
    created REAL NOT NULL,
    position INTEGER NOT NULL DEFAULT 0,  -- samples analysed
    captured INTEGER NOT NULL DEFAULT 0,  -- samples on disk
    capturing INTEGER NOT NULL DEFAULT 0,
    finished INTEGER NOT NULL DEFAULT 0,
    problem TEXT
);
CREATE INDEX recordings_unfinished ON recordings (id) WHERE NOT finished;
CREATE INDEX recordings_channel ON recordings (channel, aired);
CREATE INDEX recordings_digest ON recordings (digest);

-- The tracker's state at the recording's position.
CREATE TABLE trackers (recording INTEGER PRIMARY KEY REFERENCES recordings ON DELETE CASCADE, state BLOB NOT NULL);

-- Corrections to a live recording's air time, where its sample clock drifts.
CREATE TABLE anchors (
    recording INTEGER NOT NULL REFERENCES recordings ON DELETE CASCADE,
    at REAL NOT NULL,
    aired REAL NOT NULL,
    PRIMARY KEY (recording, at)
) WITHOUT ROWID;

-- Captured files, by their path within the state folder. The one being written has no stop.
CREATE TABLE media (
    path TEXT PRIMARY KEY,
    recording INTEGER NOT NULL REFERENCES recordings,
    start REAL NOT NULL,
    stop REAL,
    created REAL NOT NULL,
    compact INTEGER NOT NULL DEFAULT 0
) WITHOUT ROWID;
CREATE INDEX media_recording ON media (recording, start);
CREATE INDEX media_age ON media (compact, created);

-- A story's number is its air time (or, without one, the time it was stored) shifted left, plus a count.
-- The full-text index therefore gives the newest first, and a range of dates is a range of numbers.
CREATE TABLE stories (
    number INTEGER PRIMARY KEY,
    id TEXT NOT NULL UNIQUE,
    recording INTEGER NOT NULL REFERENCES recordings,
    start REAL NOT NULL,
    stop REAL NOT NULL,
    kind TEXT NOT NULL,
    title TEXT NOT NULL,
    extract TEXT NOT NULL,
    aired REAL,
    repeat_of TEXT,
    topics TEXT NOT NULL
);
CREATE INDEX stories_recording ON stories (recording, start);
CREATE INDEX stories_repeats ON stories (repeat_of) WHERE repeat_of IS NOT NULL;

CREATE TABLE contents (story INTEGER PRIMARY KEY REFERENCES stories ON DELETE CASCADE, content BLOB NOT NULL);

-- `best` holds the keys of the best path in order; `other` holds those of rivals and of other ways of writing.
CREATE VIRTUAL TABLE story_index USING fts5 (
    best, other, channel, content = '', contentless_delete = 1, tokenize = "ascii tokenchars '+#.&%_'"
);
CREATE TABLE languages (language TEXT PRIMARY KEY) WITHOUT ROWID;

-- What the recogniser has written where a name may have been said.
CREATE TABLE spellings (sound TEXT NOT NULL, spelling TEXT NOT NULL, PRIMARY KEY (sound, spelling)) WITHOUT ROWID;

-- Hashes of wording and of sound, by which repeats are found.
CREATE TABLE prints (hash INTEGER NOT NULL, story INTEGER NOT NULL, PRIMARY KEY (hash, story)) WITHOUT ROWID;

CREATE TABLE alerts (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    profile TEXT NOT NULL,
    interest TEXT NOT NULL,
    recording INTEGER NOT NULL REFERENCES recordings ON DELETE CASCADE,
    at REAL NOT NULL,
    story TEXT,
    time REAL NOT NULL,  -- its air time or, without one, when it was made
    held_back TEXT,
    relevant INTEGER,  -- the reader's mark
    alert BLOB NOT NULL
);
CREATE UNIQUE INDEX alerts_story ON alerts (story, profile, interest);
CREATE INDEX alerts_open ON alerts (recording, at) WHERE story IS NULL;
CREATE INDEX alerts_profile ON alerts (profile, time);
CREATE INDEX alerts_recording ON alerts (recording);

-- Texts that readers have marked. They outlive the stories, since they train the interest.
CREATE TABLE marks (
    profile TEXT NOT NULL,
    interest TEXT NOT NULL,
    story TEXT NOT NULL,
    relevant INTEGER NOT NULL,
    content BLOB NOT NULL,
    PRIMARY KEY (profile, interest, story)
) WITHOUT ROWID;

-- A mail is composed at its first attempt and then kept, so that every attempt sends the same message.
CREATE TABLE mails (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    token TEXT NOT NULL UNIQUE,  -- of its Message-ID
    kind TEXT NOT NULL,
    profile TEXT NOT NULL,
    recipient TEXT NOT NULL,
    created REAL NOT NULL,
    since REAL,  -- the start of a digest's period
    subject TEXT NOT NULL,  -- a notice's, or a digest's schedule
    body TEXT NOT NULL,
    message BLOB,
    light INTEGER NOT NULL DEFAULT 0,  -- without a clip, since the server refused its size
    state TEXT NOT NULL DEFAULT 'waiting',
    attempts INTEGER NOT NULL DEFAULT 0,
    due REAL NOT NULL,
    error TEXT
);
CREATE INDEX mails_waiting ON mails (due) WHERE state = 'waiting';
CREATE INDEX mails_recipient ON mails (recipient, created);

-- Who is owed which alert, on which schedule, and the mail that it went into.
CREATE TABLE outbox (
    alert INTEGER NOT NULL REFERENCES alerts ON DELETE CASCADE,
    recipient TEXT NOT NULL,
    schedule TEXT NOT NULL,
    created REAL NOT NULL,
    due REAL NOT NULL,
    mail INTEGER REFERENCES mails ON DELETE CASCADE,
    PRIMARY KEY (alert, recipient, schedule)
) WITHOUT ROWID;
CREATE INDEX outbox_mail ON outbox (mail, due);

CREATE TABLE digests (
    profile TEXT NOT NULL,
    recipient TEXT NOT NULL,
    schedule TEXT NOT NULL,
    until REAL NOT NULL,  -- the end of the last period
    PRIMARY KEY (profile, recipient, schedule)
) WITHOUT ROWID;

CREATE TABLE pauses (
    profile TEXT NOT NULL,
    recipient TEXT NOT NULL,
    until REAL NOT NULL,  -- infinite for one who has unsubscribed
    PRIMARY KEY (profile, recipient)
) WITHOUT ROWID;

-- Time in which a channel should have been monitored and was not. One that goes on has no end.
CREATE TABLE gaps (id INTEGER PRIMARY KEY, channel TEXT NOT NULL, began REAL NOT NULL, ended REAL, reason TEXT NOT NULL);
CREATE INDEX gaps_channel ON gaps (channel, began);

-- Troubles that someone has been told of, and will be told the end of.
CREATE TABLE troubles (
    name TEXT NOT NULL,
    recipient TEXT NOT NULL,
    profile TEXT NOT NULL,
    cleared TEXT NOT NULL,
    PRIMARY KEY (name, recipient)
) WITHOUT ROWID;

-- Files in watched folders and items of feeds that have been dealt with.
CREATE TABLE seen (channel TEXT NOT NULL, item TEXT NOT NULL, PRIMARY KEY (channel, item)) WITHOUT ROWID;

CREATE TABLE clips (
    name TEXT PRIMARY KEY,  -- of its file in the folder of clips
    profile TEXT NOT NULL,
    title TEXT NOT NULL,
    created REAL NOT NULL
) WITHOUT ROWID;
