/* Each side of a finding is reduced to a profile: which rows its names satisfy. Whether a finding is suppressed depends
 * on nothing but its rule and its two profiles, so the profiles are the classes that the search needs. */
#include "check/suppress.h"

#include "base/numbering.h"
#include "base/parallel.h"
#include "check/site.h"
#include "check/suppression_file.h"

#include <fnmatch.h>
#include <inttypes.h>

#define HAZARD_RULES                                                                                            \
    (1U << DEPV_RULE_READ_BEFORE_WRITE | 1U << DEPV_RULE_WRITE_AFTER_READ | 1U << DEPV_RULE_WRITE_AFTER_WRITE | \
     1U << DEPV_RULE_UNKNOWN_REGION)
#define ANYTHING (NO_NUMBER - 1)

enum { ANY_DATA = 1, ANY_FIRST = 2, ANY_SECOND = 4, OPENINGS = 8 };
/* A match is a row's place, and below it which of its fields match. */
enum { DATA_MATCHES = 1, FUNCTION_MATCHES = 2, ALL_MATCHES = 3, MATCH_BITS = 2 };

/* A row with sites is looked up by this, since a baseline may have as many rows as there are findings. Its members are
 * numbers of texts, or ANYTHING. Data is a tensor's name or, without one, its slot. */
struct fault_key {
    uint32_t data, first_site, second_site;
};

struct profile {
    uint32_t site, data; /* NO_NUMBER if no row with sites has it */
    uint32_t matches;    /* a place in `matches` */
};

/* What the rows without sites are matched against. */
struct party_names {
    struct identity identity;
    const char *tensor, *kernel, *filed_under;
    int64_t slot, is_present;
};

struct suppressions {
    struct suppression *rows;
    bool *was_used;
    /* The rows without sites: by a slot or a name that they spell out, or else among those to try for any name. */
    struct numbering spellings;
    uint32_t **rows_of_spelling, *data_globs, *function_globs, *rules_alone;
    bool has_patterns;
    struct numbering row_texts, texts, faults;
    uint32_t **rows_of_fault;
    bool has_opening[OPENINGS]; /* whether any of them leaves just these fields open */
    bool matches_any_site;      /* so an access may take part in a suppressed hazard although no row has its site */

    pthread_mutex_t lock; /* for `was_used` and the rest */
    struct numbering names, functions, match_lists, profiles;
    uint32_t *matches_of_names, *matches_of_functions;
    uint64_t **matches; /* each sorted */
    char *text, *spelling;
    /* By row of memory and of cells, for the search: it asks about each access many times. */
    struct known_profile {
        struct profile profile;
        uint32_t generation; /* the number of rows when it was made, or 0 */
        bool has_tensor, has_slot;
    } * known[2];
};

static void write_data(char **text, const char *tensor, int64_t slot)
{
    text_reset(text);
    if (*tensor)
        text_printf(text, "'%s", tensor);
    else
        text_add_number(text, slot);
}

static uint32_t number_text(struct suppressions *all, const char *text)
{
    return text ? number_of(&all->texts, text, strlen(text)) : ANYTHING;
}

static void index_fault(struct suppressions *all, uint32_t place)
{
    const struct suppression *row = &all->rows[place];
    bool names_data = row->tensor && (*row->tensor || row->slot != ANY_SLOT);
    if (names_data)
        write_data(&all->text, row->tensor, row->slot);
    struct fault_key key = {0};
    key.data = number_text(all, names_data ? all->text : NULL);
    key.first_site = number_text(all, row->first_site);
    key.second_site = number_text(all, row->second_site);
    all->has_opening[(names_data ? 0 : ANY_DATA) | (row->first_site ? 0 : ANY_FIRST) |
                     (row->second_site ? 0 : ANY_SECOND)] = true;
    uint32_t fault = number_of(&all->faults, &key, sizeof key);
    if (fault == arrlenu(all->rows_of_fault))
        arrput(all->rows_of_fault, NULL);
    arrput(all->rows_of_fault[fault], place);
}

/* A pasted report repeats a row for each instance of a fault. */
static bool is_repeated(struct suppressions *all, const struct suppression *row)
{
    char **text = &all->text;
    const char *fields[] = {row->tensor, row->function, row->first_site, row->second_site};
    text_reset(text);
    text_printf(text, "%u %d %d", row->rules, row->slot, row->is_pasted);
    for (size_t i = 0; i < COUNT_OF(fields); i++)
        text_add_bytes(text, fields[i] ? fields[i] : "*", fields[i] ? strlen(fields[i]) + 1 : sizeof "*");
    return !is_new_key(&all->row_texts, *text, arrlenu(*text));
}

static const char *spell(struct suppressions *all, char field, const char *name, int64_t slot)
{
    text_reset(&all->spelling);
    text_printf(&all->spelling, "%c%" PRId64 " %s", field, slot, name);
    return all->spelling;
}

static void file_row(struct suppressions *all, const char *spelling, uint32_t place)
{
    uint32_t number = number_of(&all->spellings, spelling, strlen(spelling));
    if (number == arrlenu(all->rows_of_spelling))
        arrput(all->rows_of_spelling, NULL);
    arrput(all->rows_of_spelling[number], place);
}

static const uint32_t *rows_spelling(struct suppressions *all, const char *spelling)
{
    uint32_t number = find_number(&all->spellings, spelling, strlen(spelling));
    return number == NO_NUMBER ? NULL : all->rows_of_spelling[number];
}

static bool is_glob(const struct suppression *row, const char *pattern)
{
    return !row->is_pasted && strpbrk(pattern, "*?[");
}

/* The fields that it leaves open, and that therefore match anything. */
static unsigned open_fields(const struct suppression *row)
{
    return (row->slot == ANY_SLOT && !row->tensor ? DATA_MATCHES : 0) | (row->function ? 0 : FUNCTION_MATCHES);
}

static void index_pattern(struct suppressions *all, uint32_t place)
{
    const struct suppression *row = &all->rows[place];
    all->has_patterns = true;
    if (row->slot != ANY_SLOT)
        file_row(all, spell(all, 's', "", row->slot), place);
    else if (row->tensor && !is_glob(row, row->tensor))
        file_row(all, spell(all, 't', row->tensor, 0), place);
    else if (row->tensor)
        arrput(all->data_globs, place);
    if (row->function && !is_glob(row, row->function))
        file_row(all, spell(all, 'f', row->function, 0), place);
    else if (row->function)
        arrput(all->function_globs, place);
    if (open_fields(row) == ALL_MATCHES)
        arrput(all->rules_alone, place);
}

static void add_row(struct suppressions *all, const struct suppression *row)
{
    if (is_repeated(all, row))
        return;
    uint32_t place = (uint32_t)arrlenu(all->rows);
    arrput(all->rows, *row);
    arrput(all->was_used, !row->path);
    if (row->has_sites)
        index_fault(all, place);
    else
        index_pattern(all, place);
    all->matches_any_site |= (row->rules & HAZARD_RULES) && !(row->first_site && row->second_site);
}

static struct suppressions *new_suppressions(void)
{
    struct suppressions *all = NEW_ARRAY(struct suppressions, 1);
    *all = (struct suppressions){.lock = PTHREAD_MUTEX_INITIALIZER};
    return all;
}

struct suppressions *read_suppressions(const char *const *paths)
{
    struct suppression *rows = NULL;
    for (; paths && *paths; paths++)
        read_suppression_file(*paths, &rows);
    struct suppressions *all = rows ? new_suppressions() : NULL;
    FOR_EACH (row, rows)
        add_row(all, row);
    arrfree(rows);
    return all;
}

bool suppress_fault_of(struct suppressions **suppressions, const struct trace *trace, const struct finding *hazard)
{
    struct topic topic = finding_topic(trace, hazard);
    struct identity first = identify(trace, topic.first), second = identify(trace, topic.second);
    char *texts[3] = {0};
    text_add(&texts[0], topic.tensor);
    add_site(&texts[1], trace, topic.first, &first);
    add_site(&texts[2], trace, topic.second, &second);
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        restore_bytes(texts[i]);
    if (!*suppressions)
        *suppressions = new_suppressions();
    size_t known = arrlenu((*suppressions)->rows);
    add_row(*suppressions, &(struct suppression){.rules = 1U << hazard->rule,
                                                 .slot = hazard->slot,
                                                 .tensor = texts[0],
                                                 .first_site = texts[1],
                                                 .second_site = texts[2],
                                                 .is_pasted = true,
                                                 .has_sites = true});
    bool is_new = arrlenu((*suppressions)->rows) > known;
    for (size_t i = 0; !is_new && i < COUNT_OF(texts); i++)
        arrfree(texts[i]);
    return is_new;
}

static bool text_matches(const struct suppression *row, const char *pattern, const char *text)
{
    return text && (!strcmp(pattern, text) || (!row->is_pasted && fnmatch(pattern, text, FNM_NOESCAPE) == 0));
}

/* Takes `matches` over, and returns its place. */
static uint32_t number_matches(struct suppressions *all, uint64_t *matches)
{
    size_t kept = 0;
    sort_keys(matches, arrlenu(matches));
    FOR_EACH (match, matches)
        if (!kept || *match != matches[kept - 1])
            matches[kept++] = *match;
    arrresize(matches, kept);
    uint32_t list = number_of(&all->match_lists, matches, kept * sizeof *matches);
    if (list == arrlenu(all->matches))
        arrput(all->matches, matches);
    else
        arrfree(matches);
    return list;
}

static void try_rows(const struct suppressions *all, const uint32_t *places, unsigned field, const char *name,
                     uint64_t **matches)
{
    FOR_EACH (place, places) {
        const struct suppression *row = &all->rows[*place];
        const char *pattern = field == DATA_MATCHES ? row->tensor : row->function;
        if (!pattern || text_matches(row, pattern, name))
            arrput(*matches, (uint64_t)*place << MATCH_BITS | field | open_fields(row));
    }
}

/* Tasks whose labels all differ still share their other names, so each name is matched only once. */
static void match_function(struct suppressions *all, const char *name, uint64_t **matches)
{
    if (!name)
        return;
    uint32_t number = number_of(&all->functions, name, strlen(name));
    if (number == arrlenu(all->matches_of_functions)) {
        uint64_t *own = NULL;
        try_rows(all, rows_spelling(all, spell(all, 'f', name, 0)), FUNCTION_MATCHES, name, &own);
        try_rows(all, all->function_globs, FUNCTION_MATCHES, name, &own);
        uint32_t list = number_matches(all, own);
        arrput(all->matches_of_functions, list);
    }
    const uint64_t *known = all->matches[all->matches_of_functions[number]];
    arrappend(*matches, known, arrlenu(known));
}

/* With or without its line, and with any number of its folders. */
static void match_source(struct suppressions *all, struct source_line source, uint64_t **matches)
{
    text_reset(&all->text);
    add_source_line(&all->text, source);
    for (size_t start = 0; source.file && source.file[start]; start++)
        if (start == 0 || source.file[start - 1] == '/') {
            match_function(all, source.file + start, matches);
            match_function(all, all->text + start, matches);
        }
}

static uint32_t match_patterns(struct suppressions *all, const struct party_names *names)
{
    uint32_t number = number_of(&all->names, names, sizeof *names);
    if (number < arrlenu(all->matches_of_names))
        return all->matches_of_names[number];
    uint64_t *matches = NULL;
    try_rows(all, rows_spelling(all, spell(all, 's', "", names->slot)), DATA_MATCHES, names->tensor, &matches);
    if (names->tensor)
        try_rows(all, rows_spelling(all, spell(all, 't', names->tensor, 0)), DATA_MATCHES, names->tensor, &matches);
    try_rows(all, all->data_globs, DATA_MATCHES, names->tensor, &matches);
    char made_up[MADE_UP_NAME_SIZE];
    const char *functions[] = {names->is_present ? function_of(&names->identity, made_up) : NULL, names->identity.label,
                               names->identity.operator_name, names->kernel, names->filed_under};
    for (size_t i = 0; i < COUNT_OF(functions); i++)
        match_function(all, functions[i], &matches);
    match_source(all, names->identity.source, &matches);
    uint32_t list = number_matches(all, matches);
    arrput(all->matches_of_names, list);
    return list;
}

static uint32_t find_text(struct suppressions *all)
{
    restore_bytes(all->text);
    return find_number(&all->texts, all->text, strlen(all->text));
}

/* One call under the lock. */
struct query {
    struct suppressions *all;
    const struct trace *trace;
    const struct finding *finding;
    struct topic topic;
    uint32_t answer;
};

/* A side that does not name its data goes by the other's name. */
static struct profile profile_of(const struct query *query, const struct party *party, int32_t slot)
{
    struct suppressions *all = query->all;
    const struct trace *trace = query->trace;
    const char *tensor = tensor_of(trace, *party);
    int32_t own_slot = slot_of(trace, *party);
    struct party_names names = {
        identify(trace, *party), tensor ? tensor : query->topic.tensor, kernel_of(trace, party->batch),
        query->topic.function,   own_slot != NO_SLOT ? own_slot : slot, party->task != NO_TASK};
    struct profile profile = {NO_NUMBER, NO_NUMBER, 0};
    if (all->rows_of_fault) {
        text_reset(&all->text);
        if (party == &query->topic.second)
            add_second_site(&all->text, trace, &query->topic, &names.identity);
        else
            add_site(&all->text, trace, *party, &names.identity);
        profile.site = find_text(all);
        write_data(&all->text, names.tensor, names.slot);
        profile.data = find_text(all);
    }
    names.identity.op_idx = 0;
    profile.matches = all->has_patterns ? match_patterns(all, &names) : 0;
    return profile;
}

static bool use_row(struct suppressions *all, uint32_t row, depv_rule rule)
{
    bool applies = all->rows[row].rules >> rule & 1;
    all->was_used[row] |= applies;
    return applies;
}

static bool use_faults(struct suppressions *all, depv_rule rule, struct profile first, struct profile second)
{
    bool matched = false;
    for (unsigned open = 0; open < OPENINGS; open++) {
        if (!all->has_opening[open])
            continue;
        struct fault_key key = {open & ANY_DATA ? ANYTHING : first.data, open & ANY_FIRST ? ANYTHING : first.site,
                                open & ANY_SECOND ? ANYTHING : second.site};
        uint32_t fault = find_number(&all->faults, &key, sizeof key);
        if (fault != NO_NUMBER)
            FOR_EACH (row, all->rows_of_fault[fault])
                matched |= use_row(all, *row, rule);
    }
    return matched;
}

/* A row's data may match on one side and its function on the other. */
static bool use_patterns(struct suppressions *all, depv_rule rule, const uint64_t *first, const uint64_t *second)
{
    bool matched = false;
    for (size_t i = 0, j = 0; i < arrlenu(first) || j < arrlenu(second);) {
        uint64_t row =
            LESSER(i < arrlenu(first) ? first[i] : UINT64_MAX, j < arrlenu(second) ? second[j] : UINT64_MAX) >>
            MATCH_BITS;
        uint64_t fields = 0;
        while (i < arrlenu(first) && first[i] >> MATCH_BITS == row)
            fields |= first[i++];
        while (j < arrlenu(second) && second[j] >> MATCH_BITS == row)
            fields |= second[j++];
        matched |= (fields & ALL_MATCHES) == ALL_MATCHES && use_row(all, (uint32_t)row, rule);
    }
    return matched;
}

static bool use_rows(struct suppressions *all, const struct finding *finding, struct profile first,
                     struct profile second)
{
    bool matched = use_faults(all, finding->rule, first, second);
    if (finding->first_access)
        matched |= use_faults(all, turned_round(finding->rule), second, first);
    FOR_EACH (row, all->rules_alone)
        matched |= use_row(all, *row, finding->rule);
    return (all->has_patterns &&
            use_patterns(all, finding->rule, all->matches[first.matches], all->matches[second.matches])) ||
           matched;
}

static const struct known_profile *profile_of_access(struct query query, uint32_t batch, const struct access *access)
{
    struct known_profile **known = &query.all->known[access->is_cell];
    if (!*known)
        *known = NEW_ZEROED(struct known_profile, access_table(query.trace, access)->row_count);
    struct known_profile *own = &(*known)[access_row(query.trace, access)];
    if (own->generation != arrlenu(query.all->rows)) {
        query.topic = (struct topic){.second = {batch, (int64_t)access->task, access}, .tensor = ""};
        *own = (struct known_profile){
            profile_of(&query, &query.topic.second, NO_SLOT), (uint32_t)arrlenu(query.all->rows),
            tensor_of(query.trace, query.topic.second) != NULL, slot_of(query.trace, query.topic.second) != NO_SLOT};
    }
    return own;
}

static void judge_finding(void *context)
{
    struct query *query = context;
    const struct finding *finding = query->finding;
    if (finding->first_access) {
        const struct known_profile *first = profile_of_access(*query, finding->first_batch, finding->first_access);
        const struct known_profile *second = profile_of_access(*query, finding->batch, finding->second_access);
        if (first->has_tensor == second->has_tensor && first->has_slot == second->has_slot) {
            query->answer = use_rows(query->all, finding, first->profile, second->profile);
            return;
        }
    }
    query->topic = finding_topic(query->trace, finding);
    int32_t slot = finding->slot != NO_SLOT ? finding->slot : slot_of(query->trace, query->topic.first);
    slot = slot != NO_SLOT ? slot : slot_of(query->trace, query->topic.second);
    struct profile first = profile_of(query, &query->topic.first, slot);
    query->answer = use_rows(query->all, finding, first, profile_of(query, &query->topic.second, slot));
}

static void classify_access(void *context)
{
    struct query *query = context;
    const struct known_profile *own = profile_of_access(*query, query->topic.second.batch, query->topic.second.access);
    uint32_t key[] = {own->profile.site, own->profile.data, own->profile.matches, own->has_tensor, own->has_slot};
    if (own->profile.site != NO_NUMBER || query->all->matches_any_site)
        query->answer = 1 + number_of(&query->all->profiles, key, sizeof key);
}

static uint32_t answer_under_lock(void (*work)(void *query), struct query query)
{
    run_locked(&query.all->lock, work, &query);
    return query.answer;
}

bool is_suppressed(struct suppressions *suppressions, const struct trace *trace, const struct finding *finding)
{
    /* Accepting a finding must not turn a trace that was never checked in full into a PASS. */
    if (!suppressions || finding->rule == DEPV_RULE_INCOMPLETE_TRACE)
        return false;
    return answer_under_lock(judge_finding, (struct query){suppressions, trace, finding});
}

uint32_t suppression_class(struct suppressions *suppressions, const struct trace *trace, uint32_t batch,
                           const struct access *access)
{
    struct topic topic = {.second = {batch, (int64_t)access->task, access}};
    return suppressions ? answer_under_lock(classify_access, (struct query){suppressions, trace, NULL, topic}) : 0;
}

void note_unused_suppressions(const struct suppressions *suppressions, const char ***notes)
{
    enum { MOST_NOTES = 10 };
    size_t unused = 0;
    for (size_t i = 0; suppressions && i < arrlenu(suppressions->rows); i++) {
        const struct suppression *row = &suppressions->rows[i];
        if (!suppressions->was_used[i] && unused++ < MOST_NOTES)
            arrput(*notes, mem_printf("%s:%u: %s", row->path, row->line,
                                      row->rules == 1U << DEPV_RULE_INCOMPLETE_TRACE
                                          ? "incomplete_trace cannot be suppressed"
                                          : "this suppression matches nothing in this run"));
    }
    if (unused > MOST_NOTES)
        arrput(*notes, mem_printf("%zu more suppressions match nothing in this run", unused - MOST_NOTES));
}
