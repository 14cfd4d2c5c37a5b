PRAGMA foreign_keys=OFF;
BEGIN TRANSACTION;
CREATE TABLE glass_crawl (
	version INTEGER NOT NULL, run TEXT NOT NULL, plan TEXT NOT NULL, depth INTEGER NOT NULL, max_pages INTEGER NOT NULL,
	known INTEGER NOT NULL, sitemaps INTEGER NOT NULL, started INTEGER NOT NULL, queued INTEGER NOT NULL, finished BIGINT NOT NULL
);
INSERT INTO glass_crawl VALUES(1,'AY3PCY7MCB6C36NSIDZDBYQ2H7','{"recipe":{"each":".item","field":["name=.name"],"no_render":true},"reach":{},"sites":["http://127.0.0.1:47811"],"starts":"2bf9001347c5ce62","policy":{"flags":{}}}',100,10000,20,0,9,1,8);
CREATE TABLE glass_pages (
	id INTEGER PRIMARY KEY, key TEXT NOT NULL UNIQUE, url TEXT NOT NULL, kind TEXT NOT NULL, depth INTEGER NOT NULL,
	state TEXT NOT NULL DEFAULT 'waiting', tries INTEGER NOT NULL DEFAULT 0, finished BIGINT, outcome TEXT, report TEXT, lines TEXT
);
INSERT INTO glass_pages VALUES(1,'127.0.0.1:47811/page/0?#','http://127.0.0.1:47811/page/0','start',0,'done',0,1,'read','{"url":"http://127.0.0.1:47811/page/0"}',replace('{"url":"http://127.0.0.1:47811/page/0","name":"0a"}\n{"url":"http://127.0.0.1:47811/page/0","name":"0b"}\n','\n',char(10)));
INSERT INTO glass_pages VALUES(2,'127.0.0.1:47811/robots.txt?#','http://127.0.0.1:47811/robots.txt','robots',0,'done',0,NULL,NULL,NULL,NULL);
INSERT INTO glass_pages VALUES(3,'127.0.0.1:47811/sitemap.xml?#','http://127.0.0.1:47811/sitemap.xml','guess',0,'done',0,NULL,NULL,NULL,NULL);
INSERT INTO glass_pages VALUES(4,'127.0.0.1:47811/page/1?#','http://127.0.0.1:47811/page/1','page',1,'done',0,2,'read','{"url":"http://127.0.0.1:47811/page/1"}',replace('{"url":"http://127.0.0.1:47811/page/1","name":"1a"}\n{"url":"http://127.0.0.1:47811/page/1","name":"1b"}\n','\n',char(10)));
INSERT INTO glass_pages VALUES(5,'127.0.0.1:47811/page/2?#','http://127.0.0.1:47811/page/2','page',1,'done',0,3,'failed','{"url":"http://127.0.0.1:47811/page/2","reason":{"code":1,"message":"it answered 404 Not Found"}}','');
INSERT INTO glass_pages VALUES(6,'127.0.0.1:47811/page/3?#','http://127.0.0.1:47811/page/3','page',1,'done',0,4,'read','{"url":"http://127.0.0.1:47811/page/3"}',replace('{"url":"http://127.0.0.1:47811/page/3","name":"3a"}\n{"url":"http://127.0.0.1:47811/page/3","name":"3b"}\n','\n',char(10)));
INSERT INTO glass_pages VALUES(7,'127.0.0.1:47811/page/4?#','http://127.0.0.1:47811/page/4','page',2,'done',0,6,'read','{"url":"http://127.0.0.1:47811/page/4"}',replace('{"url":"http://127.0.0.1:47811/page/4","name":"4a"}\n{"url":"http://127.0.0.1:47811/page/4","name":"4b"}\n','\n',char(10)));
INSERT INTO glass_pages VALUES(8,'127.0.0.1:47811/page/5?#','http://127.0.0.1:47811/page/5','page',2,'done',0,7,'read','{"url":"http://127.0.0.1:47811/page/5"}',replace('{"url":"http://127.0.0.1:47811/page/5","name":"5a"}\n{"url":"http://127.0.0.1:47811/page/5","name":"5b"}\n','\n',char(10)));
INSERT INTO glass_pages VALUES(9,'127.0.0.1:47811/page/7?#','http://127.0.0.1:47811/page/7','page',2,'done',0,8,'read','{"url":"http://127.0.0.1:47811/page/7"}',replace('{"url":"http://127.0.0.1:47811/page/7","name":"7a"}\n{"url":"http://127.0.0.1:47811/page/7","name":"7b"}\n','\n',char(10)));
INSERT INTO glass_pages VALUES(10,'127.0.0.1:47811/page/8?#','http://127.0.0.1:47811/page/8','page',2,'done',0,5,'read','{"url":"http://127.0.0.1:47811/page/8"}',replace('{"url":"http://127.0.0.1:47811/page/8","name":"8a"}\n{"url":"http://127.0.0.1:47811/page/8","name":"8b"}\n','\n',char(10)));
INSERT INTO glass_pages VALUES(11,'127.0.0.1:47811/page/9?#','http://127.0.0.1:47811/page/9','page',2,'queued',0,NULL,NULL,NULL,NULL);
INSERT INTO glass_pages VALUES(12,'127.0.0.1:47811/page/17?#','http://127.0.0.1:47811/page/17','page',3,'waiting',0,NULL,NULL,NULL,NULL);
INSERT INTO glass_pages VALUES(13,'127.0.0.1:47811/page/18?#','http://127.0.0.1:47811/page/18','page',3,'waiting',0,NULL,NULL,NULL,NULL);
INSERT INTO glass_pages VALUES(14,'127.0.0.1:47811/page/19?#','http://127.0.0.1:47811/page/19','page',3,'waiting',0,NULL,NULL,NULL,NULL);
INSERT INTO glass_pages VALUES(15,'127.0.0.1:47811/page/10?#','http://127.0.0.1:47811/page/10','page',3,'waiting',0,NULL,NULL,NULL,NULL);
INSERT INTO glass_pages VALUES(16,'127.0.0.1:47811/page/11?#','http://127.0.0.1:47811/page/11','page',3,'waiting',0,NULL,NULL,NULL,NULL);
INSERT INTO glass_pages VALUES(17,'127.0.0.1:47811/page/12?#','http://127.0.0.1:47811/page/12','page',3,'waiting',0,NULL,NULL,NULL,NULL);
INSERT INTO glass_pages VALUES(18,'127.0.0.1:47811/page/13?#','http://127.0.0.1:47811/page/13','page',3,'waiting',0,NULL,NULL,NULL,NULL);
INSERT INTO glass_pages VALUES(19,'127.0.0.1:47811/page/15?#','http://127.0.0.1:47811/page/15','page',3,'waiting',0,NULL,NULL,NULL,NULL);
INSERT INTO glass_pages VALUES(20,'127.0.0.1:47811/page/16?#','http://127.0.0.1:47811/page/16','page',3,'waiting',0,NULL,NULL,NULL,NULL);
CREATE TABLE glass_paces (host TEXT PRIMARY KEY, pace TEXT NOT NULL);
CREATE TABLE river_leader (
    elected_at timestamp NOT NULL,
    expires_at timestamp NOT NULL,
    leader_id text NOT NULL,
    name text PRIMARY KEY NOT NULL DEFAULT 'default' CHECK (name = 'default'),
    CONSTRAINT name_length CHECK (length(name) > 0 AND length(name) < 128),
    CONSTRAINT leader_id_length CHECK (length(leader_id) > 0 AND length(leader_id) < 128)
);
INSERT INTO river_leader VALUES('2027-01-08 15:38:48.833','2027-01-08 15:39:08.834','glass-TNIGVWNJBXKA7IDPV4VV3RWTQR','default');
CREATE TABLE river_migration (
    line text NOT NULL,
    version integer NOT NULL,
    created_at timestamp NOT NULL DEFAULT CURRENT_TIMESTAMP,
    CONSTRAINT line_length CHECK (length(line) > 0 AND length(line) < 128),
    CONSTRAINT version_gte_1 CHECK (version >= 1),
    PRIMARY KEY (line, version)
);
INSERT INTO river_migration VALUES('main',1,'2027-01-08 15:38:48');
INSERT INTO river_migration VALUES('main',2,'2027-01-08 15:38:48');
INSERT INTO river_migration VALUES('main',3,'2027-01-08 15:38:48');
INSERT INTO river_migration VALUES('main',4,'2027-01-08 15:38:48');
INSERT INTO river_migration VALUES('main',5,'2027-01-08 15:38:48');
INSERT INTO river_migration VALUES('main',6,'2027-01-08 15:38:48');
INSERT INTO river_migration VALUES('main',7,'2027-01-08 15:38:48');
INSERT INTO river_migration VALUES('main',8,'2027-01-08 15:38:48');
CREATE TABLE river_notification (
    id integer PRIMARY KEY AUTOINCREMENT,
    created_at timestamp NOT NULL DEFAULT (datetime('now', 'subsec')),
    payload text NOT NULL,
    topic text NOT NULL,
    CONSTRAINT topic_length CHECK (length(topic) > 0 AND length(topic) < 128)
);
INSERT INTO river_notification VALUES(1,'2027-01-08 15:38:48.830','{"queue": "glass"}','river_insert');
INSERT INTO river_notification VALUES(2,'2027-01-08 15:38:48.946','{"queue": "glass"}','river_insert');
CREATE TABLE river_queue (
    name text PRIMARY KEY NOT NULL,
    created_at timestamp NOT NULL DEFAULT CURRENT_TIMESTAMP,
    metadata blob NOT NULL DEFAULT (jsonb('{}')),
    paused_at timestamp,
    updated_at timestamp NOT NULL DEFAULT CURRENT_TIMESTAMP
);
INSERT INTO river_queue VALUES('glass','2027-01-08 15:38:48.832',X'0c',NULL,'2027-01-08 15:38:48.832');
CREATE TABLE river_job (
    id integer PRIMARY KEY AUTOINCREMENT,
    args blob NOT NULL DEFAULT (jsonb('{}')),
    attempt integer NOT NULL DEFAULT 0,
    attempted_at timestamp,
    attempted_by blob, -- json
    created_at timestamp NOT NULL DEFAULT CURRENT_TIMESTAMP,
    errors blob, -- json
    finalized_at timestamp,
    kind text NOT NULL,
    max_attempts integer NOT NULL DEFAULT 25,
    metadata blob NOT NULL DEFAULT (jsonb('{}')),
    priority integer NOT NULL DEFAULT 1,
    queue text NOT NULL DEFAULT 'default',
    state text NOT NULL DEFAULT 'available',
    scheduled_at timestamp NOT NULL DEFAULT CURRENT_TIMESTAMP,
    tags blob NOT NULL DEFAULT (jsonb('[]')),
    unique_key blob,
    unique_states integer,
    CONSTRAINT finalized_or_finalized_at_null CHECK (
        (finalized_at IS NULL AND state NOT IN ('cancelled', 'completed', 'discarded')) OR
        (finalized_at IS NOT NULL AND state IN ('cancelled', 'completed', 'discarded'))
    ),
    CONSTRAINT priority_in_range CHECK (priority >= 1 AND priority <= 4),
    CONSTRAINT queue_length CHECK (length(queue) > 0 AND length(queue) < 128),
    CONSTRAINT kind_length CHECK (length(kind) > 0 AND length(kind) < 128),
    CONSTRAINT state_valid CHECK (state IN ('available', 'cancelled', 'completed', 'discarded', 'pending', 'retryable', 'running', 'scheduled'))
);
INSERT INTO river_job VALUES(1,X'cc273772756ec71a415933504359374d4342364333364e5349445a4442595132483747706167651331',1,'2027-01-08 15:38:48.834',X'cb22c720676c6173732d544e494756574e4a42584b413749445056345656335257545152','2027-01-08 15:38:48.827',NULL,'2027-01-08 15:38:48.947','glass_visit',32767,X'0c',1,'glass','completed','2027-01-08 15:38:48.827',X'0b',NULL,NULL);
INSERT INTO river_job VALUES(2,X'cc273772756ec71a415933504359374d4342364333364e5349445a4442595132483747706167651332',1,'2027-01-08 15:38:48.834',X'cb22c720676c6173732d544e494756574e4a42584b413749445056345656335257545152','2027-01-08 15:38:48.827',NULL,'2027-01-08 15:38:48.844','glass_visit',32767,X'0c',1,'glass','completed','2027-01-08 15:38:48.827',X'0b',NULL,NULL);
INSERT INTO river_job VALUES(3,X'cc273772756ec71a415933504359374d4342364333364e5349445a4442595132483747706167651333',1,'2027-01-08 15:38:48.860',X'cb22c720676c6173732d544e494756574e4a42584b413749445056345656335257545152','2027-01-08 15:38:48.843',NULL,'2027-01-08 15:38:48.919','glass_visit',32767,X'0c',1,'glass','completed','2027-01-08 15:38:48.843',X'0b',NULL,NULL);
INSERT INTO river_job VALUES(4,X'cc273772756ec71a415933504359374d4342364333364e5349445a4442595132483747706167651334',1,'2027-01-08 15:38:48.951',X'cb22c720676c6173732d544e494756574e4a42584b413749445056345656335257545152','2027-01-08 15:38:48.946',NULL,'2027-01-08 15:38:49.002','glass_visit',32767,X'0c',1,'glass','completed','2027-01-08 15:38:48.946',X'0b',NULL,NULL);
INSERT INTO river_job VALUES(5,X'cc273772756ec71a415933504359374d4342364333364e5349445a4442595132483747706167651335',1,'2027-01-08 15:38:48.951',X'cb22c720676c6173732d544e494756574e4a42584b413749445056345656335257545152','2027-01-08 15:38:48.946',NULL,'2027-01-08 15:38:49.020','glass_visit',32767,X'0c',1,'glass','completed','2027-01-08 15:38:48.946',X'0b',NULL,NULL);
INSERT INTO river_job VALUES(6,X'cc273772756ec71a415933504359374d4342364333364e5349445a4442595132483747706167651336',1,'2027-01-08 15:38:48.951',X'cb22c720676c6173732d544e494756574e4a42584b413749445056345656335257545152','2027-01-08 15:38:48.946',NULL,'2027-01-08 15:38:49.037','glass_visit',32767,X'0c',1,'glass','completed','2027-01-08 15:38:48.946',X'0b',NULL,NULL);
INSERT INTO river_job VALUES(7,X'cc273772756ec71a415933504359374d4342364333364e5349445a4442595132483747706167651337',1,'2027-01-08 15:38:49.057',X'cb22c720676c6173732d544e494756574e4a42584b413749445056345656335257545152','2027-01-08 15:38:49.037',NULL,'2027-01-08 15:38:49.153','glass_visit',32767,X'0c',1,'glass','completed','2027-01-08 15:38:49.037',X'0b',NULL,NULL);
INSERT INTO river_job VALUES(8,X'cc273772756ec71a415933504359374d4342364333364e5349445a4442595132483747706167651338',1,'2027-01-08 15:38:49.057',X'cb22c720676c6173732d544e494756574e4a42584b413749445056345656335257545152','2027-01-08 15:38:49.037',NULL,'2027-01-08 15:38:49.187','glass_visit',32767,X'0c',1,'glass','completed','2027-01-08 15:38:49.037',X'0b',NULL,NULL);
INSERT INTO river_job VALUES(9,X'cc273772756ec71a415933504359374d4342364333364e5349445a4442595132483747706167651339',1,'2027-01-08 15:38:49.057',X'cb22c720676c6173732d544e494756574e4a42584b413749445056345656335257545152','2027-01-08 15:38:49.037',NULL,'2027-01-08 15:38:49.263','glass_visit',32767,X'0c',1,'glass','completed','2027-01-08 15:38:49.037',X'0b',NULL,NULL);
INSERT INTO river_job VALUES(10,X'cc283772756ec71a415933504359374d4342364333364e5349445a444259513248374770616765233130',1,'2027-01-08 15:38:49.057',X'cb22c720676c6173732d544e494756574e4a42584b413749445056345656335257545152','2027-01-08 15:38:49.037',NULL,'2027-01-08 15:38:49.081','glass_visit',32767,X'0c',1,'glass','completed','2027-01-08 15:38:49.037',X'0b',NULL,NULL);
INSERT INTO river_job VALUES(11,X'cc283772756ec71a415933504359374d4342364333364e5349445a444259513248374770616765233131',1,'2027-01-08 15:38:49.147',X'cb22c720676c6173732d544e494756574e4a42584b413749445056345656335257545152','2027-01-08 15:38:49.037',NULL,NULL,'glass_visit',32767,X'0c',1,'glass','running','2027-01-08 15:38:49.037',X'0b',NULL,NULL);
DELETE FROM sqlite_sequence;
INSERT INTO sqlite_sequence VALUES('river_job',11);
INSERT INTO sqlite_sequence VALUES('river_notification',2);
CREATE INDEX glass_pages_by_state ON glass_pages (state, depth, id);
CREATE INDEX glass_pages_by_finish ON glass_pages (finished) WHERE finished IS NOT NULL;
CREATE INDEX river_notification_created_at_idx ON river_notification (created_at);
CREATE INDEX river_notification_topic_id_idx ON river_notification (topic, id);
CREATE INDEX river_job_kind ON river_job (kind);
CREATE INDEX river_job_state_and_finalized_at_index ON river_job (state, finalized_at) WHERE finalized_at IS NOT NULL;
CREATE INDEX river_job_prioritized_fetching_index ON river_job (state, queue, priority, scheduled_at, id);
CREATE UNIQUE INDEX river_job_unique_idx ON river_job (unique_key)
    WHERE unique_key IS NOT NULL
        AND unique_states IS NOT NULL
        AND CASE state
            WHEN 'available' THEN unique_states & (1 << 0)
            WHEN 'cancelled' THEN unique_states & (1 << 1)
            WHEN 'completed' THEN unique_states & (1 << 2)
            WHEN 'discarded' THEN unique_states & (1 << 3)
            WHEN 'pending'   THEN unique_states & (1 << 4)
            WHEN 'retryable' THEN unique_states & (1 << 5)
            WHEN 'running'   THEN unique_states & (1 << 6)
            WHEN 'scheduled' THEN unique_states & (1 << 7)
            ELSE 0
        END >= 1;
COMMIT;
