/* Puts the code that a job runs side by side, for job_path.hpp. The words are parts of functions'
 * names. One that is missing or out of date costs only time, which `tools/dev bench` shows. */
SECTIONS {
  .text.gpol : {
    HIDDEN(gpol_job_code = .);
    EXCLUDE_FILE(*libLLVM*) *(
      .text.gpol_slurm_submit .text._Z*4Call6submit* .text._Z*4Call3end* .text._Z*4CallD*
      .text._Z*10Controller4read* .text._Z*10Controller5write* .text._Z*12replace_text*
      .text._Z*8JobCheck5* .text._Z*8JobCheck6decide* .text._Z*8JobCheck8conclude*
      .text._Z*8JobCheck4edit* .text._Z*8JobCheck7look_up*
      .text._Z*19spell_out_resources* .text._Z*10is_spelled* .text._Z*8TextPool*
      .text._Z*15read_descriptor* .text._Z*16write_descriptor* .text._Z*10write_text*
      .text._Z*9read_tres* .text._Z*8add_gpus* .text._Z*11read_amount* .text._Z*12parse_amount*
      .text._Z*20parse_resource_count* .text._Z*16take_gres_prefix* .text._Z*15read_partitions*
      .text._Z*7Request5clear* .text._Z*7Request8set_item* .text._Z*16check_node_count*
      .text._Z*11store_shape* .text._Z*10find_typed* .text._Z*10RequestJob*
      .text._Z*5slurm10fill_tasks* .text._Z*14fill_from_gpus* .text._Z*12stored_shape*
      .text._Z*5slurm4TresC* .text._Z*5slurm4take* .text._Z*7Request10set_number*
      .text._Z*12SlurmReleasess*
      .text._Z*11bind_inputs* .text._Z*10start_walk* .text._Z*22list_routed_partitions*
      .text._Z*5fieldE* .text._Z*17check_allocations* .text._Z*17quote_allocations*
      .text._Z*19for_each_allocation* .text._Z*10NodeCounts* .text._Z*9is_usable*
      .text._Z*12BoundRequest4bind* .text._Z*11choose_code* .text._Z*7form_of* .text._Z*7Symbols6*
      .text._Z*6engine6decide* .text._Z*15walk_components*
      .text._Z*13ComponentWalk* .text._ZN4gpol6engine18CandidateEvaluator*
      .text._ZNK4gpol6engine18CandidateEvaluator* .text._Z*11add_details* .text._Z*11RangeCapper*
      .text._Z*8Decision6decide* .text._Z*8Decision7* .text._Z*8Decision5apply*
      .text._Z*17may_have_findings* .text._Z*11apply_edits* .text._Z*15apply_narrowing*
      .text._Z*12ChangeWriter6decode* .text._Z*20list_kept_partitions*
      .text._Z*12append_quote* .text._Z*8quote_on* .text._Z*13quote_for_job*
      .text._Z*13append_amount* .text._Z*8Fraction7decimal*
      .text._ZNSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEE[169]*)

    HIDDEN(gpol_refusal_code = .);
    EXCLUDE_FILE(*libLLVM*) *(
      .text._Z*13log_rejection* .text._Z*10Identities4find* .text._Z*10Controller3log*
      .text._Z*12assign_blame* .text._Z*17list_broken_rules* .text._Z*16built_in_refusal*
      .text._Z*14write_findings* .text._Z*12add_findings* .text._Z*13FindingWriter*
      .text._Z*14slurm_error_of* .text._Z*11slurm_error* .text._Z*11Interpreter[458]*
      .text._Z*12call_builtin* .text._Z*7Symbols4text* .text._Z*15format_quantity*
      .text._Z*5spell* .text._Z*9Dimension5power*
      .text._Z*9Suggester* .text._Z*6Varier* .text._Z*6engine4vary* .text._Z*9Variation5apply*
      .text._Z*9weight_of*7Request* .text._Z*12words_not_in* .text._Z*7RequestaS*
      .text._ZNSt6vector*aSERK* .text._Z*12bind_numbers* .text._Z*8rederive* .text._Z*11typed_shape*
      .text._Z*7to_argv* .text._Z*15write_component* .text._Z*12option_value*
      .text._Z*12gpus_by_type* .text._Z*12join_counted* .text._Z*11format_time*
      .text._Z*13format_memory* .text._Z*16message_for_user* .text._Z*8describe*10Suggestion*
      .text._Z*9printable* .text._Z*10shell_join* .text._Z*11add_message*
      .text._ZNSt6vector*9Variation* .text._ZNSt6vector*10Suggestion* .text._Z*7FindingD*
      .text._Z*7ProblemD* .text._ZNSt7__cxx119to_string* .text._Z*11list_length*
      .text._ZNSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEE[Ca]*)
    HIDDEN(gpol_other_code = .);
  }
} INSERT BEFORE .text;
