-- A ledger as format version 1 writes it. Every later release has to open it.
PRAGMA foreign_keys=OFF;
BEGIN TRANSACTION;
CREATE TABLE sweeps (id INTEGER PRIMARY KEY, started TEXT NOT NULL DEFAULT (datetime('now')),  commit_id TEXT NOT NULL, fresh INTEGER NOT NULL, finished INTEGER NOT NULL DEFAULT 0);
INSERT INTO sweeps VALUES(1,'2026-12-25 15:30:11','d657be2816baef3dd6288db98506e10e916e2ca2',0,1);
CREATE TABLE launches (id INTEGER PRIMARY KEY, sweep INTEGER NOT NULL, target TEXT, suite TEXT, device TEXT,  sdk TEXT, command TEXT, status INTEGER, log TEXT);
INSERT INTO launches VALUES(1,1,'a','models','',NULL,'cd ''/home/user/repo/.git/unskip/build/host'' && env TARGET=a SDK=/home/user/sdk UNSKIP_SET=fb60882ad798=off, UNSKIP_BUILD_DIR=/home/user/repo/.git/unskip/build/host UNSKIP_SOURCE_DIR=/home/user/repo/.git/unskip/workspace UNSKIP_DEVICE= /home/user/repo/.git/unskip/build/host/run a',0,replace('ran 1 case\n','\n',char(10)));
INSERT INTO launches VALUES(2,1,'a','models','',NULL,'cd ''/home/user/repo/.git/unskip/build/host'' && env TARGET=a SDK=/home/user/sdk UNSKIP_SET=fb60882ad798=off, UNSKIP_BUILD_DIR=/home/user/repo/.git/unskip/build/host UNSKIP_SOURCE_DIR=/home/user/repo/.git/unskip/workspace UNSKIP_DEVICE= /home/user/repo/.git/unskip/build/host/run a',0,replace('ran 1 case\n','\n',char(10)));
INSERT INTO launches VALUES(3,1,'a','models','',NULL,'cd ''/home/user/repo/.git/unskip/build/host'' && env TARGET=a SDK=/home/user/sdk UNSKIP_SET=fb60882ad798=off, UNSKIP_BUILD_DIR=/home/user/repo/.git/unskip/build/host UNSKIP_SOURCE_DIR=/home/user/repo/.git/unskip/workspace UNSKIP_DEVICE= /home/user/repo/.git/unskip/build/host/run a',0,replace('ran 1 case\n','\n',char(10)));
CREATE TABLE runs (id INTEGER PRIMARY KEY, launch INTEGER NOT NULL, trial TEXT NOT NULL, finding TEXT, test TEXT,  setting TEXT, outcome TEXT NOT NULL, cases INTEGER, detail TEXT, labels TEXT);
INSERT INTO runs VALUES(1,1,'145ae2e77cd7d0654833862eaccc626c31b5f0b8','fb60882ad798','a','off','passed',1,'passed','fb60882ad798 fb60882ad798 ');
INSERT INTO runs VALUES(2,2,'145ae2e77cd7d0654833862eaccc626c31b5f0b8','fb60882ad798','a','off','passed',1,'passed','fb60882ad798 fb60882ad798 ');
INSERT INTO runs VALUES(3,3,'145ae2e77cd7d0654833862eaccc626c31b5f0b8','fb60882ad798','a','off','passed',1,'passed','fb60882ad798 fb60882ad798 ');
CREATE TABLE verdicts (finding TEXT PRIMARY KEY, sweep INTEGER NOT NULL, json TEXT NOT NULL,  was_flaky INTEGER NOT NULL);
INSERT INTO verdicts VALUES('fb60882ad798',1,replace('{\n  "id": "fb60882ad798",\n  "rule": "onnxruntime/broken-tests",\n  "kind": "broken-test",\n  "file": "models.cc",\n  "line": 13,\n  "column": 24,\n  "name": "a",\n  "test": null,\n  "value": null,\n  "value_text": null,\n  "guards": [],\n  "providers": [],\n  "comment": null,\n  "stated_reason": "differs",\n  "sdk_version": null,\n  "platforms": [],\n  "hold": null,\n  "masked_by": null,\n  "reason": "it passed 3 of 3 runs without the workaround on a",\n  "help": null,\n  "verdict": "stale",\n  "proposed": null,\n  "proposed_text": null,\n  "evidence": [\n    {\n      "target": "a",\n      "suite": "models",\n      "sdk": null,\n      "result": "passed",\n      "runs": 3,\n      "passes": 3,\n      "failure_rate_below": 0.63159685,\n      "need": null,\n      "headroom": null,\n      "detail": "passed"\n    }\n  ],\n  "notes": []\n}\n','\n',char(10)),0);
CREATE INDEX runs_by_trial ON runs (trial);
COMMIT;
PRAGMA user_version = 1;
