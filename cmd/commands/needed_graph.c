/* The libraries as a Graphviz graph. A solid edge is the need that brought a library in. */
#include "commands/commands.h"

struct graph {
    struct buffer *out;
    size_t from, next_node;
};

static void put_node(struct buffer *out, size_t index, const char *name, const char *path,
                     const char *looks)
{
    put_format(out, "    n%zu [label=", index);
    put_quoted(out, name, SYNTAX_DOT);
    put(out, ", tooltip=");
    put_quoted(out, path ? path : "not found", SYNTAX_DOT);
    put_format(out, "%s];\n", looks);
}

static void put_optional(const struct eltool_optional *optional, void *data)
{
    struct graph *graph = data;
    put_node(graph->out, graph->next_node, optional->name, optional->path, ", style=dotted");
    put_format(graph->out, "    n%zu -> n%zu [style=dotted, label=\"optional\"];\n", graph->from,
               graph->next_node++);
}

static void put_edges(struct buffer *out, const struct eltool_object *object)
{
    for (const struct eltool_need *need = object->needs; need; need = need->next) {
        put_format(out, "    n%zu -> n%zu", object->index, need->object->index);
        if (!need->first)
            put(out, " [style=dashed, color=gray]");
        else if (need->object->path)
            put_format(out, " [label=\"%s\"]", found_by_word(need->object->found_by));
        put(out, ";\n");
    }
}

void put_graph(struct job *job)
{
    const struct eltool_process_info *info = job->info;
    struct graph graph = {.out = job->out, .next_node = info->object_count};
    put(job->out, "digraph ");
    put_quoted(job->out, job->path, SYNTAX_DOT);
    put(job->out, " {\n    rankdir=LR;\n    node [shape=box];\n");
    for (const struct eltool_object *object = info->objects; object; object = object->next) {
        put_node(job->out, object->index, object->name, object->path,
                 object->path ? "" : ", color=red");
        put_edges(job->out, object);
        graph.from = object->index;
        if (!eltool_process_optionals(job->process, object, put_optional, &graph, &job->error))
            job_note(job, "%s", job->error.message);
    }
    if (info->host)
        put_format(job->out, "    n%zu -> n%zu [label=\"dlopen\"];\n", info->host->index,
                   info->file->index);
    put(job->out, "}\n");
}
