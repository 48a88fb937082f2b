"""What `art1 explain` and `art1 dynamics` show: tables, timing diagrams and plots."""
