-- Version 1 of the watch's state, at 2024-05-06 12:00 UTC (1714996800). Never regenerate it.
CREATE TABLE listed (bridge TEXT PRIMARY KEY, name TEXT);
CREATE TABLE inspections (bridge TEXT, time REAL, PRIMARY KEY (bridge, time));
CREATE TABLE events (
    bridge TEXT, kind TEXT, after REAL, first REAL, last REAL, PRIMARY KEY (bridge, kind, after)
);
CREATE TABLE gauges (gauge TEXT PRIMARY KEY, time REAL, readings TEXT);
INSERT INTO listed VALUES ('a', 'A'), ('b', 'B'), ('c', 'C'), ('old bridge', 'Old Bridge');
INSERT INTO events VALUES
    ('a', 'passed', -1e18, 1714900000, 1714910000),
    ('b', 'passed', -1e18, 1714900000, 1714910000),
    ('old bridge', 'passed', -1e18, 1714900000, 1714910000),
    ('c', 'hidden', -1e18, 1714900000, 1714950000);
INSERT INTO inspections VALUES ('b', 1714920000);
INSERT INTO gauges VALUES
    ('ABCD1', 1714990000, '[[1714989600.0, "discharge", 12.5, null], [1715000000.0, "stage", 2.0, 0.0]]');
PRAGMA user_version = 1;
