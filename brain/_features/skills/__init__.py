"""Skills: sequences of steps that have worked repeatedly.

At a tick, `sequences` finds them among the commands and recorded outcomes, and proposes each as a
`model.Skill`. `plugin` puts it in the inbox, and on approval `document` writes `skills/NAME/SKILL.md`.
"""
