add_library(depverify_rules OBJECT
            canvas.c check.c clusters.c conflicts.c declarations.c finding.c graph.c hazards.c live_set.c merge.c
            reach.c replay.c slack.c spine.c stitched.c suppress.c tactics.c unwritten.c walk.c
            footprints.c paths.c)
