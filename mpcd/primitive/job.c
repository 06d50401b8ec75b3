#include "mpcd/primitive/job.h"

struct key_use key_use_new(struct run *run, enum family family, const struct compute_header *header,
                           struct secret value, size_t extra)
{
    size_t bytes = sizeof(struct prepared) + SIDES * extra;
    struct prepared *prepared = scratch_zeros(run, bytes);

    return (struct key_use){family, header,
                            value,  prepared,
                            bytes,  {{prepared->shares, prepared->shares + extra}, extra}};
}

void job_init(struct run *run, struct job *job, const struct layout *layout, struct secret input,
              struct secret output, struct secret verdict)
{
    job->chain_input = secret_part(input, 0, layout->chain);
    job->aad = secret_part(input, layout->chain, layout->aad);
    job->data = secret_part(input, layout->chain + layout->aad, layout->data);
    job->expected_tag = secret_after(input, input.length - layout->tag);
    job->output = output;
    job->tag = layout->verdict ? secret_zeros(run, layout->made_tag)
                               : secret_after(output, output.length - layout->made_tag);
    job->verdict = verdict;
}

enum family job_family(const struct job *job)
{
    bool saves = job->piece.kind == PIECE_SAVE || job->piece.kind == PIECE_RESTORE;

    return saves ? FAMILY_SAVED_STATE : job->header->mechanism->family;
}
