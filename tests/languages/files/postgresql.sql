--
-- PostgreSQL database dump
--
\restrict abc
SET standard_conforming_strings = on;
/* A comment /* inside */ another, that's all. */
CREATE TYPE public.mood AS ENUM ('sad', 'it''s fine');
CREATE DOMAIN public.flag AS character(1) NOT NULL
	CONSTRAINT flag_check CHECK ((VALUE = ANY (ARRAY['Y'::bpchar, 'N'::bpchar])));
CREATE FUNCTION public.scratch() RETURNS void LANGUAGE plpgsql
    AS $_$ BEGIN CREATE TABLE not_a_table (a int); END; $_$;
CREATE TABLE public."Member" (
    id integer NOT NULL,
    "Näme" character varying(20),
    mood public.mood DEFAULT 'sad'::public.mood,
    active public.flag,
    scores integer[],
    joined timestamp(3) with time zone, -- When they paid first
    step integer,
    photo bytea,
    twice integer GENERATED ALWAYS AS ((id * 2)) STORED,
    CONSTRAINT step_check CHECK (((step IS NULL) OR (step = ANY (ARRAY['-1'::integer, 0]))) AND (id > 0))
);
ALTER TABLE public."Member" OWNER TO admin;
COMMENT ON COLUMN public."Member".mood IS 'How they feel';
CREATE TABLE archive."Member" (reason text);
CREATE TABLE public.leaver (day date) INHERITS (archive."Member");
CREATE TABLE public.visit (id integer NOT NULL, page text) PARTITION BY RANGE (id);
CREATE TABLE public.visit_1 (id integer NOT NULL, page text);
CREATE VIEW public.names AS SELECT "Näme" FROM public."Member";
COMMENT ON COLUMN public.names."Näme" IS 'In a view';
ALTER TABLE ONLY public.visit ATTACH PARTITION public.visit_1 FOR VALUES FROM (0) TO (9);
ALTER TYPE public.mood ADD VALUE 'glad';
COPY public."Member" (id, "Näme", mood, active, scores, joined, step, photo) FROM stdin;
007	a\\b\tc';	sad	Y	{1,2}	2020-01-02 03:04:05+00	-1	\\x00
8	\N	\N	N	\N	\N	\N	\N
\.
COPY public.visit_1 (page, id) FROM stdin WITH (DELIMITER '|', NULL '-');
home|1
-|2
\.
CREATE RULE redirect AS ON INSERT TO public.names DO INSTEAD INSERT INTO public.leaver VALUES ('never', NULL);
INSERT INTO public.leaver VALUES (E'moved\'', DATE '2021-05-06');
ALTER TABLE ONLY public."Member" ADD CONSTRAINT member_key PRIMARY KEY (id);
GRANT INSERT, SELECT ON TABLE public.leaver TO reader;
