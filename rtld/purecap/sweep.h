#ifndef PURECAP_SWEEP_H
#define PURECAP_SWEEP_H

/*
 * Takes the tag from every capability to a freed block, in memory and in registers. Then the
 * retracted colors and the quarantined blocks can be used again.
 */
void sweep(void);

#endif
