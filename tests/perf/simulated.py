"""Filling a study of claims with simulated answers, in SQL: a million through the server would take an hour."""


def fill(site, study, answers):
    """Three answers to each of the first items, and a hundred from each rater."""
    [(study_id, source)] = site.sql(f"SELECT id, source_id FROM annotation_study WHERE name = '{study}'")
    raters, progress = answers // 100, '{"done":100,"consented":1}'
    site.sql(f"""
        WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < {raters})
        INSERT INTO benchmarks_respondent (source_id, name) SELECT {source}, 'simulated-' || i FROM n""")
    site.sql(f"""
        INSERT INTO annotation_participant (study_id, respondent_id, token, version, stage, ending, progress, arrived,
            last_seen, platform_id, demographics)
        SELECT {study_id}, id, 't' || id, 1, 'end', 'complete', '{progress}', 1, 900 + id % 300, name, '{{}}'
        FROM benchmarks_respondent WHERE source_id = {source} AND name LIKE 'simulated-%'""")
    [(last,)] = site.sql("SELECT max(id) FROM annotation_participant")
    [(first_item,)] = site.sql(f"SELECT min(item_id) FROM annotation_slot WHERE study_id = {study_id}")
    site.sql(f"""
        UPDATE annotation_slot SET participant_id = {last} - position % {raters}, filled = TRUE
        WHERE study_id = {study_id} AND participant_id IS NULL AND item_id < {first_item + answers // 3}""")
    site.sql(f"""
        INSERT INTO annotation_assignment (participant_id, item_id, family, version, option_order, shown, ended, ending)
        SELECT participant_id, item_id, family, 1, '[]', 1, 9, 'answered' FROM annotation_slot
        WHERE study_id = {study_id} AND participant_id > {last - raters} ORDER BY position""")
    for label, which in (("no", "= 0"), ("yes", "> 0")):
        site.sql(f"""
            INSERT INTO benchmarks_answer (item_id, source_id, respondent_id, showing, value, seconds, created,
                protocol_version)
            SELECT item_id, {source}, respondent_id, a.id, '"{label}"', 8, 1700000000 + a.id, 1
            FROM annotation_assignment a JOIN annotation_participant p ON p.id = a.participant_id
            WHERE p.id > {last - raters} AND a.id % 7 {which} ORDER BY a.id""")
    if site.env.get("DATABASE_URL"):
        site.sql("ANALYZE")
    return study_id, last
