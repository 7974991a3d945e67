import { actions } from "../../github/actions.ts";

export const RUNS_A_PAGE = 50;
export const MOST_PAGES = 100;

/** A repository's runs, newest first. Only this unfiltered listing is always current. */
export const listingPage = (page: number) => actions.runs(RUNS_A_PAGE, page);
