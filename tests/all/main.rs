//! One test binary, which drives the real program: as a command, in a pty, and over SSH.

mod algorithm;
mod apply;
mod auto;
mod cleaning;
mod clustering;
mod command_line;
mod dashboard;
mod explaining;
mod fashion;
mod files;
mod forms;
mod fuzz;
mod general;
mod inspecting;
mod library;
mod manual;
mod presets;
mod pty;
mod results;
mod resume;
mod search;
mod spectral;
mod ssh;
mod stored_formats;
mod support;
mod terminal;
