"""`brain setup`: one installation for every project and host on the machine.

`wiring` puts the hooks into each host's user settings. `past` sorts the machine's transcripts by project,
and has `worker` learn from them. `overview` lists the projects and what was learned.
"""
