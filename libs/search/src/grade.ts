/** Grades are rounded before sorting, so that agents which are shown as equally relevant are ordered as such. */
const STEPS = 1000;

export const stepOf = (grade: number): number => Math.ceil(grade * STEPS);

/** A grade as callers see it. */
export const scoreOf = (grade: number): number => Math.min(1, stepOf(grade) / STEPS);
