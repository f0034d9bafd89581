add_library(depverify_trace OBJECT
            box.c csv_field.c csv_header.c csv_raw.c csv_reader.c csv_rows.c names.c pypto_accesses.c pypto_completeness.c
            pypto_graph.c pypto_overview.c pypto_static.c read_accesses.c read_info.c read_order.c read_slots.c
            region.c runs.c slot_guess.c table.c trace.c views.c)
