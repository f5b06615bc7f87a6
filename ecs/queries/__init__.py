"""How systems get at columns.

A *view* is a component whose fields are a table's own columns; a structural change voids it. A
*query* yields views for each table that satisfies its *terms*. `per_match` and `grid` fold one
table's views so that their first axis is the match. A *mask* tells which rows of a *watched*
component are new or changed.
"""
