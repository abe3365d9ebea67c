// The parts of the API's shapes that the page reads. Package api defines them; the browser never loads this file.

/**
 * @typedef {object} Caller
 * @property {string} name
 * @property {'viewer' | 'agent' | 'worker' | 'operator' | 'admin'} role
 * @property {string} [phone_id]
 *
 * @typedef {{phone_id: string, name: string, role: string, paired_at: string}} Phone
 * @typedef {{title: string, code?: string, detail?: string, hint?: string}} Problem
 * @typedef {{project_id: string, name: string}} Project
 * @typedef {{min_battery_pct_to_scan: number, min_storage_free_bytes: number}} Rules
 * @typedef {{bridge: {simulated?: boolean}, scanner: Readings | {connected: false, detail?: string}}} Status
 * @typedef {{x0: number, y0: number, x1: number, y1: number}} Box in the pixels of a preview; x1 < x0 crosses the seam
 * @typedef {{entry_id: string, at: string, kind: string, text: string, author: string, project_id: ?string}} LogEntry
 */

/**
 * @typedef {object} Readings
 * @property {true} connected
 * @property {boolean} busy
 * @property {?string} current_job_id
 * @property {?number} battery_pct
 * @property {boolean} on_ac_power
 * @property {?number} storage_free_bytes
 * @property {boolean} [no_card]
 * @property {{state: string}} leveling
 */

/**
 * @typedef {{kind: 'full_dome' | 'area', mode: string, color: boolean, note?: string}} ScanRequest
 *
 * @typedef {object} Scan
 * @property {string} scan_id
 * @property {'full_dome' | 'area'} kind
 * @property {string} mode
 * @property {boolean} color
 * @property {number} station
 * @property {number} point_count
 * @property {string} [created_at]
 * @property {boolean} [partial]
 * @property {number} [swept_share]
 */

/**
 * @typedef {object} Job
 * @property {string} job_id
 * @property {'scan' | 'export' | 'measure' | 'register' | 'handover'} kind
 * @property {'awaiting_approval' | 'queued' | 'running' | 'succeeded' | 'failed' | 'cancelled'} state
 * @property {string} project_id
 * @property {string} requested_by
 * @property {?string} run_id
 * @property {?string} started_at
 * @property {?string} finished_at
 * @property {string} [phase]
 * @property {number} [progress]
 * @property {ScanRequest} [request]
 * @property {string} [project_name]
 * @property {string} [approved_by]
 * @property {string} [cancel_reason]
 * @property {string} [partial_scan_id]
 * @property {{scan_id?: string, note?: string}} [result]
 * @property {Problem} [problem]
 */

/**
 * @typedef {object} Grant
 * @property {string} grant_id
 * @property {string} project_id
 * @property {string} expires_at
 * @property {string} granted_by
 * @property {string} [paused_by]
 * @property {?number} max_scans
 * @property {number} scans_used
 * @property {?string[]} allowed_modes
 * @property {boolean} allow_color
 * @property {?string} run_id
 * @property {string} [note]
 */

/**
 * @typedef {Record<string, unknown>} Values whose fields a recipe chooses
 * @typedef {{input: Values, by: string, note?: string}} Proposal
 * @typedef {{field: string, proposed: unknown, given: unknown, by?: string}} Correction
 * @typedef {{step_id: string, state: string, output?: Values, proposal?: Proposal}} RunStep
 * @typedef {{title: string, steps: RecipeStep[]}} Recipe
 * @typedef {Run & {recipe: Recipe}} FullRun
 *
 * @typedef {object} Run
 * @property {string} run_id
 * @property {string} project_id
 * @property {string} state
 * @property {?string} waiting_for
 * @property {?string} current_step_id
 * @property {?string} finished_at
 * @property {RunStep[]} steps
 * @property {{corrections: Correction[]}} interventions
 * @property {Problem} [problem]
 * @property {string} [cancel_reason]
 *
 * @typedef {object} RecipeStep
 * @property {string} step_id
 * @property {string} [title]
 * @property {string} [operation_id]
 * @property {Values} [arguments]
 * @property {string} [instructions]
 * @property {string[]} [needs]
 * @property {string} [preview_of]
 * @property {string} [review]
 *
 * @typedef {object} Measurement
 * @property {string} measurement_id
 * @property {?number} opening_width_mm
 * @property {?number} opening_height_mm
 * @property {?number} uncertainty_mm
 * @property {{name: string, ok: boolean, detail?: string}[]} checks
 * @property {Correction[]} [corrections]
 */

/**
 * @typedef {object} Mission
 * @property {string} project_id
 * @property {string} goal
 * @property {string} done_when
 * @property {'active' | 'ready' | 'signed_off'} state
 * @property {number} revision
 * @property {Target[]} targets
 * @property {{target_id: string, text: string, failed?: boolean}[]} [results]
 * @property {string} [ready_summary]
 * @property {string} [signed_off_by]
 * @property {string} [signed_off_at]
 * @property {boolean} [results_outdated]
 *
 * @typedef {object} Target
 * @property {string} target_id
 * @property {string} name
 * @property {'open' | 'covered' | 'measured' | 'declined'} status
 * @property {string} note
 * @property {{seen_share: number}} [geometry]
 * @property {{reason: string, answer?: object}} [question]
 */

/**
 * @typedef {{summary: string, updated_at: ?string, registering_job_id: ?string, stations: Station[]}} Registration
 * @typedef {{place: string, beside: number, note?: string}} Place
 * @typedef {{choice_id: string, kind: string, station: number, other?: number, by: string}} Choice
 *
 * @typedef {object} Station
 * @property {number} station
 * @property {string} verdict
 * @property {boolean} counts_for_coverage
 * @property {string[]} reasons
 * @property {Place[]} [places]
 *
 * @typedef {object} NextStation
 * @property {string} scan_id
 * @property {string} project_id
 * @property {number} station
 * @property {string} note
 * @property {string} at
 * @property {{distance_m?: number}} marker
 */

/**
 * @typedef {object} Handover
 * @property {string} handover_id
 * @property {string} made_at
 * @property {string} made_by
 * @property {boolean} current
 * @property {boolean} [imperial]
 * @property {{name: string, bytes: number}[]} files the report last
 * @property {string[]} [warnings]
 */

/**
 * @typedef {object} Visit what every tab is drawn from
 * @property {Project | undefined} project the one on show
 * @property {(projectID: string) => string} nameOf
 */

export {};
