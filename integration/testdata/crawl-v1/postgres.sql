SET statement_timeout = 0;
SET lock_timeout = 0;
SET idle_in_transaction_session_timeout = 0;
SET client_encoding = 'UTF8';
SET standard_conforming_strings = on;
SELECT pg_catalog.set_config('search_path', '', false);
SET check_function_bodies = false;
SET xmloption = content;
SET client_min_messages = warning;
SET row_security = off;
CREATE TYPE public.river_job_state AS ENUM (
    'available',
    'cancelled',
    'completed',
    'discarded',
    'pending',
    'retryable',
    'running',
    'scheduled'
);
CREATE FUNCTION public.river_job_state_in_bitmask(bitmask bit, state public.river_job_state) RETURNS boolean
    LANGUAGE sql IMMUTABLE
    AS $$
    SELECT CASE state
        WHEN 'available' THEN get_bit(bitmask, 7)
        WHEN 'cancelled' THEN get_bit(bitmask, 6)
        WHEN 'completed' THEN get_bit(bitmask, 5)
        WHEN 'discarded' THEN get_bit(bitmask, 4)
        WHEN 'pending'   THEN get_bit(bitmask, 3)
        WHEN 'retryable' THEN get_bit(bitmask, 2)
        WHEN 'running'   THEN get_bit(bitmask, 1)
        WHEN 'scheduled' THEN get_bit(bitmask, 0)
        ELSE 0
    END = 1;
$$;
SET default_tablespace = '';
SET default_table_access_method = heap;
CREATE TABLE public.glass_crawl (
    version integer NOT NULL,
    run text NOT NULL,
    plan text NOT NULL,
    depth integer NOT NULL,
    max_pages integer NOT NULL,
    known integer NOT NULL,
    sitemaps integer NOT NULL,
    started integer NOT NULL,
    queued integer NOT NULL,
    finished bigint NOT NULL
);
CREATE TABLE public.glass_paces (
    host text NOT NULL,
    pace text NOT NULL
);
CREATE TABLE public.glass_pages (
    id bigint NOT NULL,
    key text NOT NULL,
    url text NOT NULL,
    kind text NOT NULL,
    depth integer NOT NULL,
    state text DEFAULT 'waiting'::text NOT NULL,
    tries integer DEFAULT 0 NOT NULL,
    finished bigint,
    outcome text,
    report text,
    lines text
);
CREATE SEQUENCE public.glass_pages_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.glass_pages_id_seq OWNED BY public.glass_pages.id;
CREATE TABLE public.river_job (
    id bigint NOT NULL,
    state public.river_job_state DEFAULT 'available'::public.river_job_state NOT NULL,
    attempt smallint DEFAULT 0 NOT NULL,
    max_attempts smallint DEFAULT 25 NOT NULL,
    attempted_at timestamp with time zone,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    finalized_at timestamp with time zone,
    scheduled_at timestamp with time zone DEFAULT now() NOT NULL,
    priority smallint DEFAULT 1 NOT NULL,
    args jsonb NOT NULL,
    attempted_by text[],
    errors jsonb[],
    kind text NOT NULL,
    metadata jsonb DEFAULT '{}'::jsonb NOT NULL,
    queue text DEFAULT 'default'::text NOT NULL,
    tags character varying(255)[] DEFAULT '{}'::character varying[] NOT NULL,
    unique_key bytea,
    unique_states bit(8),
    CONSTRAINT finalized_or_finalized_at_null CHECK ((((finalized_at IS NULL) AND (state <> ALL (ARRAY['cancelled'::public.river_job_state, 'completed'::public.river_job_state, 'discarded'::public.river_job_state]))) OR ((finalized_at IS NOT NULL) AND (state = ANY (ARRAY['cancelled'::public.river_job_state, 'completed'::public.river_job_state, 'discarded'::public.river_job_state]))))),
    CONSTRAINT kind_length CHECK (((char_length(kind) > 0) AND (char_length(kind) < 128))),
    CONSTRAINT max_attempts_is_positive CHECK ((max_attempts > 0)),
    CONSTRAINT priority_in_range CHECK (((priority >= 1) AND (priority <= 4))),
    CONSTRAINT queue_length CHECK (((char_length(queue) > 0) AND (char_length(queue) < 128)))
);
CREATE SEQUENCE public.river_job_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.river_job_id_seq OWNED BY public.river_job.id;
CREATE UNLOGGED TABLE public.river_leader (
    elected_at timestamp with time zone NOT NULL,
    expires_at timestamp with time zone NOT NULL,
    leader_id text NOT NULL,
    name text DEFAULT 'default'::text NOT NULL,
    CONSTRAINT leader_id_length CHECK (((char_length(leader_id) > 0) AND (char_length(leader_id) < 128))),
    CONSTRAINT name_length CHECK ((name = 'default'::text))
);
CREATE TABLE public.river_migration (
    line text NOT NULL,
    version bigint NOT NULL,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    CONSTRAINT line_length CHECK (((char_length(line) > 0) AND (char_length(line) < 128))),
    CONSTRAINT version_gte_1 CHECK ((version >= 1))
);
CREATE TABLE public.river_notification (
    id bigint NOT NULL,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    payload text NOT NULL,
    topic text NOT NULL,
    CONSTRAINT topic_length CHECK (((length(topic) > 0) AND (length(topic) < 128)))
);
CREATE SEQUENCE public.river_notification_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.river_notification_id_seq OWNED BY public.river_notification.id;
CREATE TABLE public.river_queue (
    name text NOT NULL,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    metadata jsonb DEFAULT '{}'::jsonb NOT NULL,
    paused_at timestamp with time zone,
    updated_at timestamp with time zone DEFAULT CURRENT_TIMESTAMP NOT NULL
);
ALTER TABLE ONLY public.glass_pages ALTER COLUMN id SET DEFAULT nextval('public.glass_pages_id_seq'::regclass);
ALTER TABLE ONLY public.river_job ALTER COLUMN id SET DEFAULT nextval('public.river_job_id_seq'::regclass);
ALTER TABLE ONLY public.river_notification ALTER COLUMN id SET DEFAULT nextval('public.river_notification_id_seq'::regclass);
INSERT INTO public.glass_crawl VALUES (1, '22XJCBKIJEJONFFBQ7JQ465GIR', '{"recipe":{"each":".item","field":["name=.name"],"no_render":true},"reach":{},"sites":["http://127.0.0.1:47811"],"starts":"2bf9001347c5ce62","policy":{"flags":{}}}', 100, 10000, 20, 0, 9, 1, 8);
INSERT INTO public.glass_paces VALUES ('127.0.0.1', '{}');
INSERT INTO public.glass_pages VALUES (2, '127.0.0.1:47811/robots.txt?#', 'http://127.0.0.1:47811/robots.txt', 'robots', 0, 'done', 0, NULL, NULL, NULL, NULL);
INSERT INTO public.glass_pages VALUES (1, '127.0.0.1:47811/page/0?#', 'http://127.0.0.1:47811/page/0', 'start', 0, 'done', 0, 1, 'read', '{"url":"http://127.0.0.1:47811/page/0"}', '{"url":"http://127.0.0.1:47811/page/0","name":"0a"}
{"url":"http://127.0.0.1:47811/page/0","name":"0b"}
');
INSERT INTO public.glass_pages VALUES (3, '127.0.0.1:47811/sitemap.xml?#', 'http://127.0.0.1:47811/sitemap.xml', 'guess', 0, 'done', 0, NULL, NULL, NULL, NULL);
INSERT INTO public.glass_pages VALUES (5, '127.0.0.1:47811/page/2?#', 'http://127.0.0.1:47811/page/2', 'page', 1, 'done', 0, 2, 'failed', '{"url":"http://127.0.0.1:47811/page/2","reason":{"code":1,"message":"it answered 404 Not Found"}}', '');
INSERT INTO public.glass_pages VALUES (4, '127.0.0.1:47811/page/1?#', 'http://127.0.0.1:47811/page/1', 'page', 1, 'done', 0, 3, 'read', '{"url":"http://127.0.0.1:47811/page/1"}', '{"url":"http://127.0.0.1:47811/page/1","name":"1a"}
{"url":"http://127.0.0.1:47811/page/1","name":"1b"}
');
INSERT INTO public.glass_pages VALUES (6, '127.0.0.1:47811/page/3?#', 'http://127.0.0.1:47811/page/3', 'page', 1, 'done', 0, 4, 'read', '{"url":"http://127.0.0.1:47811/page/3"}', '{"url":"http://127.0.0.1:47811/page/3","name":"3a"}
{"url":"http://127.0.0.1:47811/page/3","name":"3b"}
');
INSERT INTO public.glass_pages VALUES (14, '127.0.0.1:47811/page/9?#', 'http://127.0.0.1:47811/page/9', 'page', 2, 'queued', 0, NULL, NULL, NULL, NULL);
INSERT INTO public.glass_pages VALUES (16, '127.0.0.1:47811/page/17?#', 'http://127.0.0.1:47811/page/17', 'page', 3, 'waiting', 0, NULL, NULL, NULL, NULL);
INSERT INTO public.glass_pages VALUES (17, '127.0.0.1:47811/page/18?#', 'http://127.0.0.1:47811/page/18', 'page', 3, 'waiting', 0, NULL, NULL, NULL, NULL);
INSERT INTO public.glass_pages VALUES (18, '127.0.0.1:47811/page/19?#', 'http://127.0.0.1:47811/page/19', 'page', 3, 'waiting', 0, NULL, NULL, NULL, NULL);
INSERT INTO public.glass_pages VALUES (13, '127.0.0.1:47811/page/8?#', 'http://127.0.0.1:47811/page/8', 'page', 2, 'done', 0, 5, 'read', '{"url":"http://127.0.0.1:47811/page/8"}', '{"url":"http://127.0.0.1:47811/page/8","name":"8a"}
{"url":"http://127.0.0.1:47811/page/8","name":"8b"}
');
INSERT INTO public.glass_pages VALUES (21, '127.0.0.1:47811/page/10?#', 'http://127.0.0.1:47811/page/10', 'page', 3, 'waiting', 0, NULL, NULL, NULL, NULL);
INSERT INTO public.glass_pages VALUES (22, '127.0.0.1:47811/page/11?#', 'http://127.0.0.1:47811/page/11', 'page', 3, 'waiting', 0, NULL, NULL, NULL, NULL);
INSERT INTO public.glass_pages VALUES (9, '127.0.0.1:47811/page/4?#', 'http://127.0.0.1:47811/page/4', 'page', 2, 'done', 0, 6, 'read', '{"url":"http://127.0.0.1:47811/page/4"}', '{"url":"http://127.0.0.1:47811/page/4","name":"4a"}
{"url":"http://127.0.0.1:47811/page/4","name":"4b"}
');
INSERT INTO public.glass_pages VALUES (24, '127.0.0.1:47811/page/15?#', 'http://127.0.0.1:47811/page/15', 'page', 3, 'waiting', 0, NULL, NULL, NULL, NULL);
INSERT INTO public.glass_pages VALUES (25, '127.0.0.1:47811/page/16?#', 'http://127.0.0.1:47811/page/16', 'page', 3, 'waiting', 0, NULL, NULL, NULL, NULL);
INSERT INTO public.glass_pages VALUES (12, '127.0.0.1:47811/page/7?#', 'http://127.0.0.1:47811/page/7', 'page', 2, 'done', 0, 7, 'read', '{"url":"http://127.0.0.1:47811/page/7"}', '{"url":"http://127.0.0.1:47811/page/7","name":"7a"}
{"url":"http://127.0.0.1:47811/page/7","name":"7b"}
');
INSERT INTO public.glass_pages VALUES (29, '127.0.0.1:47811/page/12?#', 'http://127.0.0.1:47811/page/12', 'page', 3, 'waiting', 0, NULL, NULL, NULL, NULL);
INSERT INTO public.glass_pages VALUES (30, '127.0.0.1:47811/page/13?#', 'http://127.0.0.1:47811/page/13', 'page', 3, 'waiting', 0, NULL, NULL, NULL, NULL);
INSERT INTO public.glass_pages VALUES (10, '127.0.0.1:47811/page/5?#', 'http://127.0.0.1:47811/page/5', 'page', 2, 'done', 0, 8, 'read', '{"url":"http://127.0.0.1:47811/page/5"}', '{"url":"http://127.0.0.1:47811/page/5","name":"5a"}
{"url":"http://127.0.0.1:47811/page/5","name":"5b"}
');
INSERT INTO public.river_job VALUES (1, 'completed', 1, 32767, '2027-01-08 15:38:48.435143+00', '2027-01-08 15:38:48.397244+00', '2027-01-08 15:38:48.465939+00', '2027-01-08 15:38:48.397244+00', 1, '{"run": "22XJCBKIJEJONFFBQ7JQ465GIR", "page": 1}', '{glass-O43K3ZQRNQQHOLGZE6OLVMZHV4}', NULL, 'glass_visit', '{}', 'glass', '{}', NULL, NULL);
INSERT INTO public.river_job VALUES (2, 'completed', 1, 32767, '2027-01-08 15:38:48.435143+00', '2027-01-08 15:38:48.397244+00', '2027-01-08 15:38:48.459095+00', '2027-01-08 15:38:48.397244+00', 1, '{"run": "22XJCBKIJEJONFFBQ7JQ465GIR", "page": 2}', '{glass-O43K3ZQRNQQHOLGZE6OLVMZHV4}', NULL, 'glass_visit', '{}', 'glass', '{}', NULL, NULL);
INSERT INTO public.river_job VALUES (3, 'completed', 1, 32767, '2027-01-08 15:38:48.513504+00', '2027-01-08 15:38:48.457694+00', '2027-01-08 15:38:48.532562+00', '2027-01-08 15:38:48.457694+00', 1, '{"run": "22XJCBKIJEJONFFBQ7JQ465GIR", "page": 3}', '{glass-O43K3ZQRNQQHOLGZE6OLVMZHV4}', NULL, 'glass_visit', '{}', 'glass', '{}', NULL, NULL);
INSERT INTO public.river_job VALUES (6, 'completed', 1, 32767, '2027-01-08 15:38:48.620247+00', '2027-01-08 15:38:48.52867+00', '2027-01-08 15:38:48.667599+00', '2027-01-08 15:38:48.52867+00', 1, '{"run": "22XJCBKIJEJONFFBQ7JQ465GIR", "page": 5}', '{glass-O43K3ZQRNQQHOLGZE6OLVMZHV4}', NULL, 'glass_visit', '{}', 'glass', '{}', NULL, NULL);
INSERT INTO public.river_job VALUES (10, 'running', 1, 32767, '2027-01-08 15:38:48.835279+00', '2027-01-08 15:38:48.750872+00', NULL, '2027-01-08 15:38:48.750872+00', 1, '{"run": "22XJCBKIJEJONFFBQ7JQ465GIR", "page": 14}', '{glass-O43K3ZQRNQQHOLGZE6OLVMZHV4}', NULL, 'glass_visit', '{}', 'glass', '{}', NULL, NULL);
INSERT INTO public.river_job VALUES (4, 'completed', 1, 32767, '2027-01-08 15:38:48.620247+00', '2027-01-08 15:38:48.52867+00', '2027-01-08 15:38:48.747459+00', '2027-01-08 15:38:48.52867+00', 1, '{"run": "22XJCBKIJEJONFFBQ7JQ465GIR", "page": 4}', '{glass-O43K3ZQRNQQHOLGZE6OLVMZHV4}', NULL, 'glass_visit', '{}', 'glass', '{}', NULL, NULL);
INSERT INTO public.river_job VALUES (5, 'completed', 1, 32767, '2027-01-08 15:38:48.620247+00', '2027-01-08 15:38:48.52867+00', '2027-01-08 15:38:48.752966+00', '2027-01-08 15:38:48.52867+00', 1, '{"run": "22XJCBKIJEJONFFBQ7JQ465GIR", "page": 6}', '{glass-O43K3ZQRNQQHOLGZE6OLVMZHV4}', NULL, 'glass_visit', '{}', 'glass', '{}', NULL, NULL);
INSERT INTO public.river_job VALUES (7, 'completed', 1, 32767, '2027-01-08 15:38:48.835279+00', '2027-01-08 15:38:48.750872+00', '2027-01-08 15:38:48.926273+00', '2027-01-08 15:38:48.750872+00', 1, '{"run": "22XJCBKIJEJONFFBQ7JQ465GIR", "page": 13}', '{glass-O43K3ZQRNQQHOLGZE6OLVMZHV4}', NULL, 'glass_visit', '{}', 'glass', '{}', NULL, NULL);
INSERT INTO public.river_job VALUES (8, 'completed', 1, 32767, '2027-01-08 15:38:48.835279+00', '2027-01-08 15:38:48.750872+00', '2027-01-08 15:38:49.138672+00', '2027-01-08 15:38:48.750872+00', 1, '{"run": "22XJCBKIJEJONFFBQ7JQ465GIR", "page": 10}', '{glass-O43K3ZQRNQQHOLGZE6OLVMZHV4}', NULL, 'glass_visit', '{}', 'glass', '{}', NULL, NULL);
INSERT INTO public.river_job VALUES (9, 'completed', 1, 32767, '2027-01-08 15:38:48.835279+00', '2027-01-08 15:38:48.750872+00', '2027-01-08 15:38:49.008104+00', '2027-01-08 15:38:48.750872+00', 1, '{"run": "22XJCBKIJEJONFFBQ7JQ465GIR", "page": 9}', '{glass-O43K3ZQRNQQHOLGZE6OLVMZHV4}', NULL, 'glass_visit', '{}', 'glass', '{}', NULL, NULL);
INSERT INTO public.river_job VALUES (11, 'completed', 1, 32767, '2027-01-08 15:38:48.934656+00', '2027-01-08 15:38:48.750872+00', '2027-01-08 15:38:49.027617+00', '2027-01-08 15:38:48.750872+00', 1, '{"run": "22XJCBKIJEJONFFBQ7JQ465GIR", "page": 12}', '{glass-O43K3ZQRNQQHOLGZE6OLVMZHV4}', NULL, 'glass_visit', '{}', 'glass', '{}', NULL, NULL);
INSERT INTO public.river_leader VALUES ('2027-01-08 15:38:48.411458+00', '2027-01-08 15:39:08.415839+00', 'glass-O43K3ZQRNQQHOLGZE6OLVMZHV4', 'default');
INSERT INTO public.river_migration VALUES ('main', 1, '2027-01-08 15:38:48.195599+00');
INSERT INTO public.river_migration VALUES ('main', 2, '2027-01-08 15:38:48.198556+00');
INSERT INTO public.river_migration VALUES ('main', 3, '2027-01-08 15:38:48.214432+00');
INSERT INTO public.river_migration VALUES ('main', 4, '2027-01-08 15:38:48.216047+00');
INSERT INTO public.river_migration VALUES ('main', 5, '2027-01-08 15:38:48.219609+00');
INSERT INTO public.river_migration VALUES ('main', 6, '2027-01-08 15:38:48.227192+00');
INSERT INTO public.river_migration VALUES ('main', 7, '2027-01-08 15:38:48.229101+00');
INSERT INTO public.river_migration VALUES ('main', 8, '2027-01-08 15:38:48.233609+00');
INSERT INTO public.river_queue VALUES ('glass', '2027-01-08 15:38:48.40144+00', '{}', NULL, '2027-01-08 15:38:48.40144+00');
SELECT pg_catalog.setval('public.glass_pages_id_seq', 31, true);
SELECT pg_catalog.setval('public.river_job_id_seq', 11, true);
SELECT pg_catalog.setval('public.river_notification_id_seq', 1, false);
ALTER TABLE ONLY public.glass_paces
    ADD CONSTRAINT glass_paces_pkey PRIMARY KEY (host);
ALTER TABLE ONLY public.glass_pages
    ADD CONSTRAINT glass_pages_key_key UNIQUE (key);
ALTER TABLE ONLY public.glass_pages
    ADD CONSTRAINT glass_pages_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.river_job
    ADD CONSTRAINT river_job_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.river_leader
    ADD CONSTRAINT river_leader_pkey PRIMARY KEY (name);
ALTER TABLE ONLY public.river_migration
    ADD CONSTRAINT river_migration_pkey1 PRIMARY KEY (line, version);
ALTER TABLE ONLY public.river_notification
    ADD CONSTRAINT river_notification_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.river_queue
    ADD CONSTRAINT river_queue_pkey PRIMARY KEY (name);
CREATE INDEX glass_pages_by_finish ON public.glass_pages USING btree (finished) WHERE (finished IS NOT NULL);
CREATE INDEX glass_pages_by_state ON public.glass_pages USING btree (state, depth, id);
CREATE INDEX river_job_args_index ON public.river_job USING gin (args);
CREATE INDEX river_job_kind ON public.river_job USING btree (kind);
CREATE INDEX river_job_metadata_index ON public.river_job USING gin (metadata);
CREATE INDEX river_job_prioritized_fetching_index ON public.river_job USING btree (state, queue, priority, scheduled_at, id);
CREATE INDEX river_job_state_and_finalized_at_index ON public.river_job USING btree (state, finalized_at) WHERE (finalized_at IS NOT NULL);
CREATE UNIQUE INDEX river_job_unique_idx ON public.river_job USING btree (unique_key) WHERE ((unique_key IS NOT NULL) AND (unique_states IS NOT NULL) AND public.river_job_state_in_bitmask(unique_states, state));
CREATE INDEX river_notification_created_at_idx ON public.river_notification USING btree (created_at);
CREATE INDEX river_notification_topic_id_idx ON public.river_notification USING btree (topic, id);
