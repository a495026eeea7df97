/* The run of the whole program takes one device, and would leave a target's others idle. So where there are several,
 * the sweep is planned as if half of the repeats were enough, and the other half runs beside the whole program.
 *
 * Only the order changes. The judge asks for all repeats, and for a run without exactly the workarounds that go, so a
 * late failure costs another run of the whole program. */
#include "hw/batch.h"
#include "tool/sweep/plan.h"

static gboolean has_neighbour_in_place(const Inquiry *inquiry, const Cell *cell)
{
    EACH (const Cell, other, inquiry->cells)
        if (other != cell && other->suite == cell->suite && hw_target_runs_in_place(other->target) &&
            g_strcmp0(other->target->build, cell->target->build) == 0)
            return TRUE;
    return FALSE;
}

/* A test then runs on two devices at once. That must not be the first time that it meets itself in one directory. */
static gboolean has_devices_to_spare(const Inquiry *inquiry)
{
    gboolean any = FALSE;

    EACH (const Cell, cell, inquiry->cells) {
        const HwTarget *target = cell->target;
        const gboolean several = hw_target_devices(target) > 1;

        if (hw_target_is_batch(target) || target->slots > 1 ||
            (several && hw_target_runs_in_place(target) && !has_neighbour_in_place(inquiry, cell)))
            return FALSE;
        any |= several && hw_suite_lists(cell->suite);
    }
    return any;
}

/* One run that may be in vain is risked, and only if the program as it stands took less time than the trials. */
static gboolean is_worth_a_risk(const Record *record)
{
    double lead = 0;

    EACH (const Observation, observation, record->observations) {
        const Purpose purpose = observation->job->purpose;

        if (observation->earlier)
            continue;
        if (purpose == PURPOSE_TOGETHER)
            return FALSE;
        lead += purpose == PURPOSE_TRIAL     ? observation->seconds
                : purpose == PURPOSE_CONTROL ? -observation->seconds
                                             : 0;
    }
    return lead > 0;
}

static GPtrArray *plan_for_half_the_repeats(const Review *review)
{
    Config config = *review->inquiry->config;
    Inquiry inquiry = *review->inquiry;

    config.repeats -= config.repeats / 2;
    inquiry.config = &config;

    g_autoptr(Review) early = review_new(&inquiry, review->record);
    return plan_in_turn(early);
}

static gboolean are_for(const GPtrArray *jobs, Purpose purpose)
{
    return jobs->len && ((const Job *)jobs->pdata[0])->purpose == purpose;
}

GPtrArray *plan(const Review *review)
{
    g_autoptr(GPtrArray) due = plan_in_turn(review);

    /* `fix` runs the whole program in the confirming build, which takes the place of the one that the repeats need. */
    if (!are_for(due, PURPOSE_TRIAL) || review->inquiry->confirms || !has_devices_to_spare(review->inquiry))
        return g_steal_pointer(&due);

    g_autoptr(GPtrArray) early = plan_for_half_the_repeats(review);
    if (!early->len || (are_for(early, PURPOSE_TOGETHER) && !is_worth_a_risk(review->record)))
        return g_steal_pointer(&due);
    if (are_for(early, PURPOSE_TOGETHER))
        g_ptr_array_extend_and_steal(early, g_steal_pointer(&due));
    return g_steal_pointer(&early);
}
