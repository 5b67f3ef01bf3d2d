small_obo <- function(env = parent.frame()) {
  withr::local_tempfile(.local_envir = env, lines = c(
    "format-version: 1.2", "",
    "[Term]", "id: root", "name: everything",
    "[Term]", "id: A", "name: 5% {of} a", "is_a: root ! everything",
    "[Term]", "id: B", "name: b", "is_a: root",
    "[Term]", "id: C", "alt_id: C0", "is_a: A", "relationship: part_of B ! b",
    "relationship: has_part D",
    "[Term]", "id: D", "is_a: root",
    "[Term]", "id: E", "is_obsolete: true",
    "[Typedef]", "id: part_of", "is_a: overlaps"
  ))
}
