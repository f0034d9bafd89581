#include "report/report.h"

#include "base/parallel.h"

#include <pthread.h>

enum { FINDINGS_PER_PAGE = 1024 };

struct renderer {
    struct describer describer;
    char *text;
    char gap[CACHE_LINE];
};

struct rendering {
    FILE *file;
    const struct outcome *outcome;
    finding_renderer *render;
    const void *context;
    struct renderer *renderers;
    pthread_mutex_t lock;
    pthread_cond_t page_written;
    size_t pages_written;
};

struct page {
    const struct rendering *rendering;
    struct renderer *renderer;
    size_t first, end;
};

static void render_page(void *context)
{
    const struct page *page = context;
    const struct rendering *rendering = page->rendering;
    text_reset(&page->renderer->text);
    for (size_t i = page->first; i < page->end; i++)
        rendering->render(&page->renderer->text, describe_finding(&page->renderer->describer, rendering->outcome, i), i,
                          (unsigned)(page->renderer - rendering->renderers), rendering->context);
    report_progress("reporting", page->end, arrlenu(rendering->outcome->findings));
}

/* A page that failed still takes its turn, or the pages after it would wait for ever. */
static void write_page(void *context, size_t index, unsigned worker)
{
    struct rendering *rendering = context;
    size_t first = index * FINDINGS_PER_PAGE;
    struct page page = {rendering, &rendering->renderers[worker], first,
                        LESSER(first + FINDINGS_PER_PAGE, arrlenu(rendering->outcome->findings))};
    const char *failure = scope_try(current_scope(), render_page, &page);

    pthread_mutex_lock(&rendering->lock);
    while (rendering->pages_written != index)
        pthread_cond_wait(&rendering->page_written, &rendering->lock);
    if (!failure)
        fwrite(page.renderer->text, 1, arrlenu(page.renderer->text), rendering->file);
    rendering->pages_written++;
    pthread_cond_broadcast(&rendering->page_written);
    pthread_mutex_unlock(&rendering->lock);
    if (failure)
        fail("%s", failure);
}

void write_findings(FILE *file, const depv_result *result, finding_renderer *render, const void *context)
{
    size_t count = depv_result_count(result);
    if (count == 0)
        return;
    unsigned jobs = result->outcome.trace->jobs;
    struct rendering rendering = {file,
                                  &result->outcome,
                                  render,
                                  context,
                                  NEW_ZEROED(struct renderer, jobs),
                                  PTHREAD_MUTEX_INITIALIZER,
                                  PTHREAD_COND_INITIALIZER,
                                  0};
    parallel_for(jobs, (count + FINDINGS_PER_PAGE - 1) / FINDINGS_PER_PAGE, write_page, &rendering);
}
