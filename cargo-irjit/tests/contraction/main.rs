//! Scheduled contractions give the very bytes that unscheduled code gives.
//!
//! Each kernel is compiled at `-O0`, and at `-O3` for the host, for the baseline CPU and with random
//! plans. It must also compile for CPUs that cannot run here.

mod harness;
mod nests;
mod structured;
